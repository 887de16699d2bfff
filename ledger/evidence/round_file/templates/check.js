"use strict";
const utf8 = (text) => new TextEncoder().encode(text);
const unb64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const b64 = (bytes) => btoa(String.fromCharCode(...bytes));

async function sha256(...parts) {
  const joined = Uint8Array.from(parts.flatMap((part) => [...part]));
  return new Uint8Array(await crypto.subtle.digest("SHA-256", joined));
}

// The root that an inclusion proof leads to (RFC 9162, 2.1.3.2), or null.
async function rootOf(event, size) {
  let index = BigInt(event.position) - 1n;
  let last = size - 1n;
  if (index < 0n || index > last) return null;
  let hash = await sha256([0], utf8(event.line));
  for (const node of event.proof.split(" ").filter(Boolean).map(unb64)) {
    if (last === 0n || node.length !== 32) return null;
    if (index % 2n || index === last) {
      hash = await sha256([1], node, hash);
      while (index && index % 2n === 0n) [index, last] = [index / 2n, last / 2n];
    } else {
      hash = await sha256([1], hash, node);
    }
    [index, last] = [index / 2n, last / 2n];
  }
  return last === 0n ? b64(hash) : null;
}

async function isSigned(note, key) {
  const [, name, id, encoded] = key.match(/^([^+]+)\+([0-9a-f]{8})\+(.+)$/);
  const cut = note.lastIndexOf("\n\n");
  const raw = unb64(encoded).slice(1);
  const verifier = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
  const text = utf8(note.slice(0, cut + 1));
  for (const line of note.slice(cut + 2).trim().split("\n")) {
    const [, signer, value] = line.split(" ");
    const signature = unb64(value);
    const hex = [...signature.slice(0, 4)].map((byte) => byte.toString(16).padStart(2, "0"));
    if (signer === name && hex.join("") === id && note.startsWith(name + "\n")) {
      return crypto.subtle.verify("Ed25519", verifier, signature.slice(4), text);
    }
  }
  return false;
}

async function firstFault(contents) {
  const [, size, root] = contents.checkpoint.split("\n");
  for (const event of contents.events) {
    if ((await rootOf(event, BigInt(size))) !== root) {
      return `Event ${event.position} is not the one that the ledger signed.`;
    }
  }
  // This catches a careless edit. A forger could replace the hash too.
  const text = document.querySelector("main").textContent.replace(/[ \n]/g, "");
  const shown = [...document.querySelectorAll("details code")];
  if (b64(await sha256(utf8(text))) !== document.getElementById("check").dataset.text) {
    return "The words on this page have been changed.";
  }
  if (shown.length !== contents.events.length) return "An event's proof has been added or removed.";
  if (!(await isSigned(contents.checkpoint, contents.key))) {
    return "The checkpoint is not signed by the key that this file names.";
  }
  return null;
}

function show(kind, verdict, reason) {
  document.getElementById("check").className = "box " + kind;
  document.getElementById("verdict").textContent = verdict;
  document.getElementById("reason").textContent = reason;
}

async function check() {
  const unable = "This browser cannot check Ed25519 signatures. Open the file in a newer one.";
  if (!(window.crypto && crypto.subtle)) return show("unchecked", "Not checked.", unable);
  try {
    const contents = JSON.parse(document.getElementById("contents").textContent);
    const fault = await firstFault(contents);
    if (fault) return show("failed", "FAILED. Do not rely on this file.", fault);
    const reason = `All ${contents.events.length} events are signed by the key ${contents.key}`;
    show("passed", "The proofs hold.", reason);
  } catch (error) {
    if (error.name === "NotSupportedError") return show("unchecked", "Not checked.", unable);
    show("failed", "FAILED. Do not rely on this file.", "Its proofs cannot be read.");
  }
}

check();
