"""Benchmarks against the fastest baselines. Run them with: make bench"""
