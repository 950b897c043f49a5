"""PCA Lens. Start it with: streamlit run app.py"""

import streamlit as st

from pages.ui import server

app = st.App(server.run_script, lifespan=server.manage_lifespan, routes=server.ROUTES)
