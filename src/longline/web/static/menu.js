// Closes the user's menu as a menu should. Without this script it stays open until it is pressed again.
const userMenu = document.querySelector("#masthead .user");
for (const type of ["pointerdown", "focusin"]) {
  document.addEventListener(type, (event) => {
    if (!userMenu.contains(event.target)) userMenu.open = false;
  });
}
userMenu.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  userMenu.open = false;
  userMenu.querySelector("summary").focus();
});
