"""Rebuild elided entities and link coreferent mentions in cTAKES and CLAMP XMI."""
