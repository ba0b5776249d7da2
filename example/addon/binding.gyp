{ 'targets': [{ 'target_name': 'barcode', 'sources': ['barcode.c'] }] }
