// The browser's half of the live view. It asks the kernel for a batch of frames, one request at
// a time and only while it is on screen and playing. feed.py says what a frame holds.

const WIDTH = 780;
const HEIGHT = 380;
const HALF = HEIGHT / 2; // the bodies get a square on the left
const HEAD = 3; // t, the energy error and λ come before the bodies
const CHART_POINTS = 400;

/** Where body i is on the canvas, once the scene has been turned. */
function project(frame, i, turn) {
  const at = HEAD + 4 * i;
  const x = frame[at] * turn.cosYaw + frame[at + 2] * turn.sinYaw;
  const z = frame[at + 2] * turn.cosYaw - frame[at] * turn.sinYaw;
  const y = frame[at + 1] * turn.cosPitch - z * turn.sinPitch;
  return [HALF + HALF * x, HALF - HALF * y];
}

/** A body that leaves the box comes back opposite, and its trail must not cross the picture. */
function crossesEdge(before, after, i, box) {
  const at = HEAD + 4 * i;
  return box && [0, 1, 2].some((k) => Math.abs(after[at + k] - before[at + k]) > box);
}

function drawBodies(pen, scene, trail, turn) {
  const frame = trail.at(-1);
  const n = scene.discs.length;
  pen.lineWidth = n < 10 ? 2 : 1;
  scene.colours.forEach((colour, first) => {
    pen.strokeStyle = pen.fillStyle = colour;
    pen.beginPath();
    for (let i = first; i < n; i += scene.colours.length) {
      trail.forEach((past, k) => {
        const [x, y] = project(past, i, turn);
        const jump = k === 0 || crossesEdge(trail[k - 1], past, i, scene.box);
        jump ? pen.moveTo(x, y) : pen.lineTo(x, y);
      });
    }
    pen.globalAlpha = 0.5;
    pen.stroke();
    pen.globalAlpha = 1;
    pen.beginPath();
    for (let i = first; i < n; i += scene.colours.length) {
      const [x, y] = project(frame, i, turn);
      const trueRadius = HALF * frame[HEAD + 4 * i + 3];
      const radius = trueRadius > 0 ? Math.max(trueRadius, 0.7) : scene.discs[i];
      pen.moveTo(x + radius, y);
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      if (scene.names) pen.fillText(scene.names[i], x + radius + 3, y - radius);
    }
    pen.fill();
  });
}

/** The edges of the box; or, in open 3-D space, a faint cube that shows how the scene is turned. */
function drawCage(pen, scene, turn) {
  const size = scene.box || (scene.solid ? 0.55 : 0);
  const corner = (bits) => {
    const [x, y, z] = [1, 2, 4].map((bit) => (bits & bit ? size : -size));
    return project([0, 0, 0, x, y, z], 0, turn);
  };
  pen.globalAlpha = scene.box ? 0.7 : 0.2;
  pen.beginPath();
  for (let bits = 0; bits < 8; bits++) {
    for (const bit of [1, 2, 4].filter((bit) => !(bits & bit))) {
      pen.moveTo(...corner(bits));
      pen.lineTo(...corner(bits | bit));
    }
  }
  pen.stroke();
  pen.globalAlpha = 1;
}

/** The charts beside the bodies. Each has a fixed scale, so that worse looks worse. */
function chartsFor(scene) {
  const logScale = (low, high) => (y) => (Math.log10(y) - low) / (high - low);
  const n = scene.discs.length;
  const energy = {
    title: scene.merge ? "|ΔE/E|, less the mergers' share" : "energy error |ΔE/E|",
    value: (frame) => Math.abs(frame[1]),
    text: (y) => y.toExponential(1),
    height: logScale(-10, 1),
    ticks: ["1e-9", "1e-6", "1e-3", "1"],
  };
  const exponent = {
    title: "Lyapunov exponent λ",
    value: (frame) => frame[2],
    text: (y) => y.toFixed(3),
    height: logScale(-2.2, 0.4),
    ticks: ["0.01", "0.1", "1"],
  };
  const count = {
    title: "bodies N",
    value: (frame) => scene.discs.filter((_, i) => !Number.isNaN(frame[HEAD + 4 * i])).length,
    text: String,
    height: (y) => y / n,
    ticks: ["0", String(Math.round(n / 2)), String(n)],
  };
  const charts = [scene.lyapunov && exponent, scene.merge && count, energy].filter(Boolean);
  return charts.map((chart) => ({ ...chart, points: [], stride: 1, seen: 0 }));
}

/** Keep a long history in few points, each the largest of those that it stands for. */
function record(chart, frame) {
  const point = [frame[0], (chart.now = chart.value(frame))];
  const higher = (a, b) => (b && !(b[1] < a[1]) ? b : a);
  chart.points.push(chart.seen++ % chart.stride ? higher(chart.points.pop(), point) : point);
  if (chart.points.length > CHART_POINTS) {
    chart.points = chart.points.flatMap((p, k, all) => (k % 2 ? [] : [higher(p, all[k + 1])]));
    chart.stride *= 2;
  }
}

function drawChart(pen, chart, top, height, t0, t) {
  const left = HEIGHT + 50;
  const width = WIDTH - left - 6;
  const y = (value) => top + height * (1 - Math.min(1, Math.max(0, chart.height(value) || 0)));
  const value = Number.isNaN(chart.now) ? "" : chart.text(chart.now);
  pen.fillText(`${chart.title}: ${value}`, left, top - 7);
  pen.textAlign = "right";
  for (const tick of chart.ticks) pen.fillText(tick, left - 5, y(Number(tick)) + 4);
  pen.textAlign = "left";
  pen.globalAlpha = 0.25;
  pen.strokeRect(left, top, width, height);
  for (const tick of chart.ticks) pen.fillRect(left, y(Number(tick)), width, 1);
  pen.globalAlpha = 1;
  pen.beginPath();
  const span = (t - t0 || 1) * Math.max(1, 300 / chart.seen);
  for (const [time, past] of chart.points) pen.lineTo(left + (width * (time - t0)) / span, y(past));
  pen.stroke();
}

function paint(canvas, show, turn) {
  const pen = canvas.getContext("2d");
  pen.reset();
  if (!show?.trail.length) return;
  pen.scale(canvas.width / WIDTH, canvas.height / HEIGHT);
  pen.font = "13px sans-serif";
  pen.strokeStyle = pen.fillStyle = getComputedStyle(canvas).color; // follows the theme
  const t = show.trail.at(-1)[0];
  const room = (HEIGHT - 18) / show.charts.length;
  show.charts.forEach((chart, k) => drawChart(pen, chart, k * room + 24, room - 28, show.t0, t));
  pen.fillText(`t, from ${show.t0} to ${t.toFixed(1)}`, HEIGHT + 50, HEIGHT - 5);
  if (show.solid) pen.fillText("drag to turn", 8, HEIGHT - 8);
  pen.globalAlpha = 0.25;
  pen.strokeRect(0.5, 0.5, HEIGHT - 1, HEIGHT - 1);
  pen.beginPath();
  pen.rect(0, 0, HEIGHT, HEIGHT);
  pen.clip();
  const { yaw, pitch } = show.solid ? turn : { yaw: 0, pitch: 0 };
  const [cosYaw, cosPitch] = [yaw, pitch].map(Math.cos);
  const [sinYaw, sinPitch] = [yaw, pitch].map(Math.sin);
  drawCage(pen, show, { cosYaw, sinYaw, cosPitch, sinPitch });
  drawBodies(pen, show, show.trail, { cosYaw, sinYaw, cosPitch, sinPitch });
}

function render({ model, el }) {
  const add = (tag, traits) => el.appendChild(Object.assign(document.createElement(tag), traits));
  const className = "jupyter-widgets jupyter-button widget-button";
  const play = add("button", { className, textContent: "Pause" });
  const restart = add("button", { className, textContent: "Restart" });
  const canvas = add("canvas", { className: "nbody-live", role: "img" });
  canvas.ariaLabel = "The moving bodies, beside a chart of the energy error";
  canvas.width = WIDTH * devicePixelRatio;
  canvas.height = HEIGHT * devicePixelRatio;
  canvas.style.cssText = `display: block; width: ${WIDTH}px; max-width: 100%; margin-top: 4px;
    color: var(--jp-content-font-color1, #222); background: var(--jp-layout-color0, #fff)`;

  const me = Math.random(); // one widget may be on show in several places
  const turn = { yaw: 0.35, pitch: 0.25 };
  let show = null; // the scene, with its queue of frames, its trail and its charts
  let [epoch, due, drawn, request] = [0, 0, 0, 0];
  let [playing, visible, waiting, over] = [true, false, false, false];

  function tick(now) {
    request = 0;
    const wanted = visible && (playing || !show?.trail.length);
    if (!wanted) return;
    const ahead = show?.queue.reduce((seconds, { hold }) => seconds + hold, 0) ?? 0;
    if (!waiting && !over && ahead < 0.25) {
      waiting = true;
      model.send({ from: me, epoch: show?.epoch });
    }
    if (show?.queue.length && now >= due - 4) {
      const { frame, hold } = show.queue.shift();
      due = Math.max(due, now - 8) + 1000 * hold;
      show.trail.push(frame);
      if (show.trail.length > show.trailLength) show.trail.shift();
      for (const chart of show.charts) record(chart, frame);
      paint(canvas, show, turn);
      Object.assign(canvas.dataset, { frames: ++drawn, epoch }); // for the tests
    }
    if (!over || show?.queue.length) wake();
  }

  function wake() {
    request ||= requestAnimationFrame(tick);
  }

  function receive(message, [buffer] = []) {
    if (message.epoch !== epoch) [epoch, show, over, due] = [message.epoch, null, false, 0];
    if (message.to === me) {
      [waiting, over] = [false, !buffer];
      if (message.scene) {
        const n = message.scene.discs.length;
        const trailLength = n > 300 ? 1 : Math.min(100, Math.ceil(1200 / n));
        const charts = chartsFor(message.scene);
        show = { ...message.scene, epoch, trailLength, charts, queue: [], trail: [] };
      }
      if (buffer && show) {
        const bytes = buffer.buffer.slice(buffer.byteOffset, buffer.byteOffset + buffer.byteLength);
        const values = new Float32Array(bytes);
        const size = HEAD + 4 * show.discs.length;
        for (let at = 0; at < values.length; at += size) {
          show.queue.push({ frame: values.subarray(at, at + size), hold: message.hold });
        }
      }
    }
    wake();
  }

  play.onclick = () => {
    playing = !playing;
    play.textContent = playing ? "Pause" : "Play";
    wake();
  };
  restart.onclick = () => {
    waiting = false; // in case a request was lost with the connection
    model.send({ restart: true });
  };
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = (event) => {
    if (!event.buttons || !show?.solid) return;
    turn.yaw += event.movementX / 100;
    turn.pitch += event.movementY / 100;
    paint(canvas, show, turn);
  };
  const sight = new IntersectionObserver((entries) => {
    visible = entries.at(-1).isIntersecting;
    wake();
  });
  sight.observe(canvas);
  const theme = new MutationObserver(() => paint(canvas, show, turn));
  theme.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  model.on("msg:custom", receive);

  return () => {
    sight.disconnect();
    theme.disconnect();
    cancelAnimationFrame(request);
    model.off("msg:custom", receive);
  };
}

export default { render };
