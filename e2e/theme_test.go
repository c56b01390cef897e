//go:build integration

package e2e

import "testing"

func TestTheChosenThemeOutranksTheSystemsAndPicturesStayLight(t *testing.T) {
	const light, dark = "rgb(255, 255, 255)", "rgb(17, 24, 39)"
	for _, c := range []struct{ system, chosen, want string }{
		{"light", "", light}, {"dark", "", dark}, {"light", "dark", dark}, {"dark", "light", light},
	} {
		got := newTab(t).prefer("prefers-color-scheme", c.system).browse(site+"reference/").eval(`chosen => {
			document.documentElement.dataset.theme = chosen;
			const picture = document.body.appendChild(Object.assign(document.createElement("div"), { className: "picture" }));
			picture.style.backgroundColor = "var(--paper)";
			return [document.body, picture].map(e => getComputedStyle(e).backgroundColor).join(" and ");
		}`, c.chosen)
		if want := c.want + " and " + light; got != want {
			t.Errorf("with %+v the page and a picture are %s, want %s", c, got, want)
		}
	}
}
