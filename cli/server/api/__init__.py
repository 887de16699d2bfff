"""The JSON API: its routes, its tokens and its OpenAPI document."""
