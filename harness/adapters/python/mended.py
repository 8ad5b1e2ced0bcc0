"""The deny list with each remedy applied. It needs: respell key --emit python > collision_key.py"""

from collision_key import is_denied
from protocol import serve

serve(
    "mended",
    lambda path, deny: is_denied(path, [deny], patterns=False),
    lambda path, pattern: is_denied(path, [pattern]),
)
