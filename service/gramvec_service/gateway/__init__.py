"""What lies between a socket and a route. `pipeline` puts the steps in order."""
