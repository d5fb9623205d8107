# Marks the folder above as a checkout of op-plugin.
