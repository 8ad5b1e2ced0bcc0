// A deny list as it is first written. It is wrong: respell run --gate-cmd 'node first_try.mjs'

import { sep } from "node:path";

import { serve } from "./protocol.mjs";

await serve("first-try", (path, denies) => denies.some((deny) => (path + sep).startsWith(deny + sep)));
