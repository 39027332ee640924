// Translates a page's own HTML, and sets its language and direction. It runs before the page's script.

import { direction, language, lookUp } from "../lib/language.js";

const ATTRIBUTES = ["aria-label", "alt", "placeholder", "title"];

Object.assign(document.documentElement, { lang: language, dir: direction });

for (const element of document.querySelectorAll("title, body :not([translate=no])")) {
  for (const name of ATTRIBUTES) {
    const text = element.getAttribute(name);
    if (text) element.setAttribute(name, lookUp(text));
  }
  for (const node of element.childNodes) {
    if (node instanceof Text)
      node.data = node.data.replace(/\S(.*\S)?/s, (text) => lookUp(text.replace(/\s+/g, " ")));
  }
}
