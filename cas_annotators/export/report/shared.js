"use strict";
// Whatever comes from a note reaches the page as a text node or an attribute's value, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const $ = (selector, parent = document) => parent.querySelector(selector);

function make(tag, className = "", ...children) {
  const element = Object.assign(document.createElement(tag), className && { className });
  element.append(...children);
  return element;
}

function lookName(look, relative) {
  return data.looks[look][1] + (relative && (look === "family" || look === "someone") ? ` (${relative})` : "");
}

function sign(look, relative) {
  const element = make("i", look === "historical" || look === "overruled" ? "sign quiet" : "sign");
  element.dataset.sign = (look === "family" && relative) || data.looks[look][0];
  return element;
}

function badges(looks, relative) {
  return looks.flatMap((look) => [" ", make("em", "", sign(look), lookName(look, relative))]);
}

