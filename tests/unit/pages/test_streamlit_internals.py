from pages.ui import streamlit_internals


def test_changed_streamlit_internals_are_logged(monkeypatch, caplog):
    monkeypatch.delattr("streamlit.net_util.get_internal_ip")
    streamlit_internals.disable_address_lookups()
    assert "disable_address_lookups failed under Streamlit" in caplog.text
