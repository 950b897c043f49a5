"""A typical tutorial app: the baseline for the dashboard's timings."""

import pandas as pd
import plotly.express as px
import streamlit as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

st.set_page_config(layout="wide")
st.title("PCA")
upload = st.sidebar.file_uploader("Upload a CSV")
threshold = st.sidebar.slider("Variance threshold", 50, 99, 90)
if upload:
    frame = st.cache_data(pd.read_csv)(upload)
    numeric = frame.select_dtypes("number")
    label = st.sidebar.selectbox("Colour by", sorted(frame.columns.difference(numeric.columns), key="genre".__ne__))
    pca = PCA()
    scores = pca.fit_transform(StandardScaler().fit_transform(numeric))
    shares = pca.explained_variance_ratio_
    component_count = int((shares.cumsum() < threshold / 100).sum()) + 1
    names = [f"PC{index + 1}" for index in range(len(shares))]

    st.write(f"{component_count} components reach the {threshold}% threshold.")
    left, right = st.columns([3, 2])
    points = pd.DataFrame(scores[:, :2], columns=names[:2])
    left.plotly_chart(px.scatter(points, "PC1", "PC2", color=frame[label] if label else None))
    scree_figure = px.bar(x=names, y=shares).add_scatter(x=names, y=shares.cumsum()).add_hline(threshold / 100)
    right.plotly_chart(scree_figure)
    st.dataframe(pd.DataFrame(pca.components_[:component_count].T, numeric.columns, names[:component_count]))
