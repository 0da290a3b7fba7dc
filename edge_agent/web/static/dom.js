// Elements are built from text nodes and never from markup, so that a tool's name stays text.

export const byId = (id) => document.getElementById(id);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(3).filter(Boolean);

/** `kind` is a tag with its classes, such as "p.note". */
export function html(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const node = build(document.createElement(tag), attributes, children);
  node.classList.add(...classes.filter(Boolean));
  return node;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Changes only what differs, so that a button stays under a finger while the figures around it move. */
export function show(parent, ...children) {
  const wanted = present(children).map((each) => (each instanceof Node ? each : new Text(each)));
  wanted.forEach((fresh, place) => {
    const old = parent.childNodes[place];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old instanceof Text) {
      if (old.data !== fresh.data) old.data = fresh.data;
    } else if (!old.isEqualNode(fresh)) {
      for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
      for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
      show(old, ...fresh.childNodes);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

/** Calls `act` with the `data-<key>` of whatever is tapped inside `parent`. */
export function onTap(parent, key, act) {
  parent.addEventListener("click", (event) => {
    const target = event.target.closest(`[data-${key}]`);
    if (target) act(target.dataset[key]);
  });
}
