{% include "address.js" %}

const device = byId("device");
if (device) {
  const go = keepInAddress((query) => {
    choose(device, query, "device", device.querySelector("[selected]").value);
    for (const part of document.querySelectorAll("[data-device]")) part.hidden = part.dataset.device !== device.value;
  });
  device.disabled = false;
  device.addEventListener("change", () => go(new URLSearchParams({ device: device.value })));
}

// Paper cannot be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details.fold:not([open])")];
  for (const part of folded) part.open = true;
});
addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)));
