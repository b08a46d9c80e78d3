"""Deploys templates on Microsoft's own ARM engine, offline, against an in-memory Azure."""
