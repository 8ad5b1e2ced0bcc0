// The deny list with each remedy applied. It needs: respell key --emit javascript > collision_key.mjs

import { is_denied } from "./collision_key.mjs";
import { serve } from "./protocol.mjs";

await serve("mended", (path, denies, patterns) => is_denied(path, denies, { patterns }), { patterns: true });
