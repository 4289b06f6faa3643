"""The feature structures of an XMI file or of a cassis Cas, behind one interface. No tool's types are known here."""
