// Anything with a start time plays from there.
const audio = document.querySelector("audio");
document.addEventListener("click", (event) => {
  const start = event.target.dataset.start;
  if (start === undefined) return;
  audio.currentTime = Number(start);
  audio.play();
});
