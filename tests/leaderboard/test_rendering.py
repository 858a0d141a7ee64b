import gc
import weakref

from django.template.loader import render_to_string
from django.test import RequestFactory


class Rows:
    pass


def test_a_pages_data_is_let_go_without_the_garbage_collector():
    rows = Rows()
    held = weakref.ref(rows)
    gc.disable()
    try:
        render_to_string("_pages.html", {"rows": rows}, RequestFactory().get("/"))
        del rows
        assert held() is None
    finally:
        gc.enable()
