# A small fork, for test_checkout.py. opgen knows a checkout by this file.
