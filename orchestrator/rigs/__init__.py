"""Test rigs for one part of a scenario, each with its report."""
