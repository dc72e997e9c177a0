"""Kernels as other settings compile them."""

from support import passes_under


def test_the_portable_search_that_the_image_ships():
    names = ("test_neighbors_equal_a_numpy_scan", "test_a_large_model_uses_its_index")
    tests = [f"tests/query/test_neighbors.py::{name}" for name in names]
    tests.append("tests/query/test_item_search.py::test_the_search_finds_the_exhaustive_top_ten")
    passes_under(*tests, NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")


def test_damage_leads_no_kernel_out_of_bounds():
    names = ("test_damage_never_crashes_a_query", "test_nor_does_damage_to_the_tables_of_version_2")
    of_tables = [f"tests/store/test_model_file.py::{name}" for name in names]
    names = ("test_damaged_items_never_crash_a_search", "test_any_text_finds_itself")
    of_items = [f"tests/query/test_item_search.py::{name}" for name in names]
    passes_under(*of_tables, *of_items, NUMBA_BOUNDSCHECK="1")
