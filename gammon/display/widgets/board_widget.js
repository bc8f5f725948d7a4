// Shows the SVG that Python sends, and tells Python which of its buttons was clicked.
function render({ model, el }) {
  const press = (event) => {
    const place = event.target.dataset.place;
    if (place) model.send({ place });
  };
  const draw = () => {
    const focused = el.querySelector(":focus")?.dataset.place;
    el.innerHTML = model.get("picture");
    el.querySelector(`[data-place="${focused}"]`)?.focus({ preventScroll: true });
  };
  el.addEventListener("click", press);
  el.addEventListener("keydown", (event) => {
    if (event.key !== " ") return; // JupyterLab keeps Enter for itself
    event.preventDefault();
    press(event);
  });
  model.on("change:picture", draw);
  draw();
}

export default { render };
