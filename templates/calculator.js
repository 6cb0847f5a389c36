"use strict";
// Scores one case from the saved model, by the same steps as the predict command.
(() => {
  const form = document.querySelector(".calculator");
  const model = JSON.parse(form.querySelector("script").textContent);
  const controls = [...form.querySelectorAll("input, select")];
  const output = form.querySelector("output");
  const ALIAS_TOLERANCE = 1e-5;
  const LONGEST_SHOWN_BYTES = 15;

  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const dot = (left, right) => sum(left.map((value, i) => value * right[i]));

  // A series near the centre and a continued fraction in the tails; each is good to about 14 digits there.
  function normal(z) {
    const x = Math.abs(z);
    const density = Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
    let tail;
    if (x < 2.5) {
      let series = 0;
      for (let k = 1, term = x; k < 200; k += 2, term *= (x * x) / k) series += term;
      tail = 0.5 - density * series;
    } else {
      let fraction = x;
      for (let k = 200; k > 0; k--) fraction = x + k / fraction;
      tail = density / fraction;
    }
    return z < 0 ? tail : 1 - tail;
  }

  const probability = {
    logit: (eta) => 1 / (1 + Math.exp(-eta)),
    probit: normal,
    cloglog: (eta) => -Math.expm1(-Math.exp(eta)),
  }[model.link];

  const transforms = {
    identity: (x) => x,
    level: (x, index) => Number(x === index),
    log: Math.log,
    log2: Math.log2,
    log10: Math.log10,
    sqrt: Math.sqrt,
    power: Math.pow,
    spline: (x, cubes) => sum(cubes.map(([weight, knot]) => weight * Math.max(x - knot, 0) ** 3)),
  };

  // The lower triangle, row by row.
  const covariance =
    model.covariance && new DataView(Uint8Array.from(atob(model.covariance), (c) => c.charCodeAt(0)).buffer);

  function variance(row) {
    let total = 0;
    for (let i = 0, at = 0; i < row.length; i++) {
      for (let j = 0; j <= i; j++, at += 8) total += (i === j ? 1 : 2) * row[i] * row[j] * covariance.getFloat64(at, true);
    }
    return Math.max(total, 0);
  }

  // Gives a number only for spellings that the predict command reads as that same number in any file.
  function read(control, input) {
    if (control.options) return { value: control.selectedIndex };
    // Narrowing full-width digits would also turn 10² into 102.
    if (/[²³¹⁰-₉]/.test(control.value)) return { note: input.unreadable };
    const narrow = (text) => text.normalize("NFKC").trim().replace(/^−/, "-");
    const same = (mark, text) => narrow(mark) === text || (mark && text && Number(mark) === Number(text.replace(",", ".")));
    const recoded = (text, recoding) => recoding.find(([old]) => old.some((one) => same(one, text)))?.[1] ?? text;
    const text = narrow(input.recodings.reduce(recoded, narrow(control.value)));
    const missing = (note) => (input.fill === null ? { note } : { value: input.fill, isMissing: true });
    if (!text) return missing(input.empty);
    const mayBeThousands = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/.exec(text);
    if (mayBeThousands && (mayBeThousands[1] === "," || input.decimal === ",")) return { note: input.ambiguous };
    if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?$/.test(text)) return { note: input.unreadable };
    return input.missing.some((mark) => same(mark, text)) ? missing(input.marked) : { value: Number(text.replace(",", ".")) };
  }

  // An indicator has no field: it is 1 where the variable that it indicates is missing.
  function readAll() {
    const fields = controls.values();
    const typed = model.inputs.map((input) => ("indicates" in input ? null : read(fields.next().value, input)));
    return typed.map((reading, i) => reading ?? { value: typed[model.inputs[i].indicates].isMissing ? 1 : 0 });
  }

  // With control mortality c, p = c + (1 − c)·F(η). Its limits are the delta method's for its log odds.
  function aboveControls(eta, row) {
    const { share, variance: ofShare, covariance: shared } = model.controls;
    const [rest, hazard] = {
      logit: () => [probability(-eta), probability(eta)],
      probit: () => [normal(-eta), Math.exp((-eta * eta) / 2) / Math.sqrt(2 * Math.PI) / normal(-eta)],
      cloglog: () => [Math.exp(-Math.exp(eta)), Math.exp(eta)],
    }[model.link](); // 1 − F, and F′/(1 − F)
    const q = (1 - share) * rest;
    if (!q) return { probability: 1 };
    const [byEta, byShare] = [hazard / (1 - q), 1 / (1 - q) / (1 - share)];
    const spread = byEta ** 2 * variance(row) + 2 * byEta * byShare * dot(row, shared) + byShare ** 2 * ofShare;
    const limit = (side) => 1 / (1 + (q / (1 - q)) * Math.exp(-side * model.critical * Math.sqrt(Math.max(spread, 0))));
    return { probability: 1 - q, low: limit(-1), high: limit(1) };
  }

  function predict(readings) {
    const unread = readings.find((reading) => reading.note);
    if (unread) return unread;

    const values = readings.map((reading) => reading.value);
    const evaluate = (piece) => transforms[piece.transform](values[piece.input], piece.argument);
    const product = (column) => column.reduce((total, piece) => total * evaluate(piece), 1);
    const broken = model.columns.flat().find((piece) => !Number.isFinite(evaluate(piece)));
    if (broken) return { note: model.inputs[broken.input].undefined };

    const row = model.columns.map((column, i) => (product(column) - model.centres[i]) / model.scales[i]);
    const holds = (alias) => Math.abs(product(alias.column) / alias.scale - dot(alias.weights, row)) <= ALIAS_TOLERANCE;
    const unmet = model.aliases.filter((alias) => !holds(alias));
    const unseen = unmet.find((alias) => alias.separated) ?? unmet[0];
    if (unseen) {
      const tied = [unseen.column, ...model.columns.filter((_, i) => Math.abs(unseen.weights[i]) > ALIAS_TOLERANCE)];
      const names = new Set(tied.flat().map((piece) => model.inputs[piece.input].label));
      const sentence = unseen.separated ? model.words.separated : model.words.unseen;
      return { note: sentence.replace("{names}", () => [...names].join(model.words.comma)) };
    }

    const eta = dot(row, model.beta) + (model.offset === null ? 0 : values[model.offset]);
    const margin = covariance ? model.critical * Math.sqrt(variance(row)) : 0;
    if (!Number.isFinite(eta + margin)) return { note: model.words.tooLarge };

    const outside = model.inputs.filter((input, i) => values[i] < input.low || values[i] > input.high);
    const filled = model.inputs.filter((_, i) => readings[i].isMissing);
    const notes = [...filled.map((input) => input.filled), ...outside.map((input) => input.outside)];
    if (model.controls) return { ...aboveControls(eta, row), note: notes.join(" ") };
    const limits = covariance && { low: probability(eta - margin), high: probability(eta + margin) };
    return { probability: probability(eta), ...limits, note: notes.join(" ") };
  }

  // A model's probability is never exactly 0% or 100%, so it is never shown as either.
  function percent(share) {
    const distance = Math.min(share, 1 - share) * 100;
    if (distance < 0.001) return share < 0.5 ? "<0.001%" : ">99.999%";
    return (share * 100).toFixed(Math.max(1, (share < 0.5 ? 1 : 0) - Math.floor(Math.log10(distance)))) + "%";
  }

  function update() {
    const answer = predict(readAll());
    // A closed list shows only the start of a long level, so that is repeated under it.
    for (const list of form.querySelectorAll("select")) {
      const level = list.selectedOptions[0].text;
      list.nextElementSibling.textContent = new Blob([level]).size > LONGEST_SHOWN_BYTES ? level : "";
    }
    for (const key of ["probability", "low", "high"]) output.dataset[key] = answer[key] ?? "";
    output.querySelector("strong").textContent = "probability" in answer ? percent(answer.probability) : "–";
    output.querySelector(".limits").textContent =
      "low" in answer ? model.words.interval.replace(/\{(low|high)\}/g, (_, key) => percent(answer[key])) : "";
    output.querySelector(".remark").textContent = answer.note;
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  // A browser may restore what was typed after this script has run.
  window.addEventListener("pageshow", update);
  form.hidden = false;
  update();
})();
