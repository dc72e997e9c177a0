"""Reading users' files: prose, tables and folders."""
