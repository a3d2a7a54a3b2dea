// @ts-check
// The server renders the pages. These modules keep them current, send their forms, and handle the keyboard.

import "./clock.js";
import "./kept.js";
import "./forms.js";
import "./login.js";
import "./live.js";
import "./timer.js";
import "./news.js";
import "./copy.js";
import "./keys.js";
import "./queue.js";
import "./choose.js";
import "./seen.js";
import "./changes.js";
import "./attention.js";
import "./review.js";
