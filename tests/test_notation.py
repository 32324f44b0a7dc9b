"""LaTeX and Unicode are read as their plain forms, or refused."""

import tomllib
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from boundcheck.claims.files import load_claim
from boundcheck.claims.parsing import parse_conditions, parse_expression, parse_name
from boundcheck.claims.point import Point
from boundcheck.claims.printing import as_text
from boundcheck.errors import BadInput

SEQUENCES = {"sequences": ("phi", "phi_prime", "Delta", "alpha", "alpha_w")}

# Every bound in tests/claims: the plain text, then LaTeX, then Unicode.
RETYPED = r"""
((B_W**2 + B_V**2)/2 + G**2*Sum(c**2/k, (k, 1, T)))/Sum(c/sqrt(k), (k, 1, T))
\frac{\frac{B_W^2 + B_{V}^{2}}{2} + G^2 \sum_{k=1}^{T} \frac{c^2}{k}}{\sum_{k=1}^T \frac{c}{\sqrt{k}}}
((B_W² + B_V²)/2 + G² ∑ₖ₌₁ᵀ c²/k) / Σ_{k=1}^T c/√k

(B_W**2 + B_V**2)/(2*eta*T) + eta*G**2
\frac{B_{W}^2 + B^2_V}{2\eta T} + \eta G^2
(B_W² + B_V²)/(2ηT) + ηG²

1.98*eta*G*T/n
1.98\,\eta G T/n
1.98·η·G·T/n

2*(3*b+1)*G**2/(n*lambda) + M*(phi(b)+phi_prime(b)) + 3*e*M*Delta(n)*sqrt(2*log(e/delta)/n) ...
+ 2*e*G**2*log(e/delta)/(n*lambda)*Sum((9+k)*Delta(2**k)**2, (k, 0, ceil(log2(n))-1))
\frac{2(3b+1)G^2}{n\lambda} + M\big(\varphi(b)+\varphi'(b)\big) + 3eM\Delta_n\sqrt{\frac{2\log(e/\delta)}{n}} ...
+ \frac{2eG^2\log(e/\delta)}{n\lambda}\sum_{k=0}^{\lceil \log_2 n \rceil - 1}(9+k)\Delta_{2^k}^2
2(3b+1)G²/(nλ) + M(φ(b)+φ′(b)) + 3eMΔₙ√(2 log(e/δ)/n) ...
+ 2eG² log(e/δ)/(nλ) · ∑_{k=0}^{⌈log₂ n⌉−1} (9+k)Δ(2ᵏ)²

2*G**2*eta*T + M*(1 + 2*phi(1))*sqrt(log(2/delta)/(2*n))
2G^2\eta T + M\left(1 + 2\phi(1)\right)\sqrt{\frac{\ln(2/\delta)}{2n}}
2G²ηT + M(1 + 2ϕ(1))√(ln(2/δ)/(2n))

2*G**2*eta*T + M*Delta(n)*sqrt(log(2/delta)/(2*n))
2 G^{2} \eta T + M \Delta_{n} \sqrt{\frac{\log\frac{2}{\delta}}{2n}}
2·G²·η·T + M·Δ(n)·√(log(2/δ)/(2·n))

2*G**2/(mu*(T + 1))
\frac{2G^2}{\mu(T+1)}
2G²/(µ(T + 1))

2*G*B/sqrt(n)
\frac{2GB}{\sqrt n}
2GB/√n

2*G/n*Sum(c/k*Product(1 + c*L/j, (j, k + 1, T)), (k, 1, T))
\frac{2G}{n}\sum\limits_{k=1}^{T}\frac{c}{k}\prod_{j=k+1}^{T}\Bigl(1+\frac{cL}{j}\Bigr)
(2G/n) ∑ₖ₌₁ᵀ (c/k) ∏ⱼ₌ₖ₊₁ᵀ (1 + cL/j)

2*eta*G*(T - 1)
2\eta G(T-1)
2ηG(T − 1)

2*eta*G*(T/n + sqrt(2*T*log(1/delta)/n))
2\eta G\left[\frac Tn + \sqrt{\frac{2T\log(1/\delta)}{n}}\right]
2ηG(T/n + √(2T log(1/δ)/n))

2*eta*G**2*T/n
$\dfrac{2\eta G^2T}{n}$
2ηG²T/n

2*eta*G*T/n
\(2 \cdot \eta \cdot G \times T / n\)
2𝜂𝐺𝑇∕𝑛

2*sqrt(2)*G/((mu - eta*L**2/2)*n)
\frac{2\sqrt{2}G}{(\mu - \eta L^2/2)n}
2√2·G/((μ − ηL²/2)n)

2*sqrt(2)*eta*G*T/n
2\sqrt{2}\,\eta GT/n
2√2 × η × G × T ÷ n

2*sqrt(2)/n*(G**2/mu + G**2/rho)
\frac{2\sqrt2}{n}\left(\frac{G^2}{\mu}+\frac{G^2}\rho\right)
(2√2/n)(G²/μ + G²/ρ)

4*G**2/(mu*n)
\[ \frac{4G^2}{\mu n}. \]
4G²/(μn)

4*eta*G*(1 + T/n)
4\eta G\,(1 + \tfrac{T}{n})
4ηG(1 + T/n)

4*eta*G**2*(sqrt(T) + T/n)
4\eta G^2\Big(\sqrt{T} + \frac{T}{n}\Big)
4ηG²(√T + T/n)

4*eta*G**2*T/n
4\eta G^2 T n^{-1}
4ηG²Tn⁻¹

B**2/(2*eta*T)
\frac{B^2}{2\eta T}
B²/(2·eta·T)

G**2/(2*lambda*n)
\frac{G^2}{2\lambda n}
G²/(2λn)

G**2/(lambda*n) + (2*G**2/lambda + M)*sqrt(log(1/delta)/(2*n))
\frac{G^2}{\lambda n} + \left(\frac{2G^2}{\lambda} + M\right)\sqrt{\frac{\ln\frac1\delta}{2n}}
G²/(λn) + (2G²/λ + M)·sqrt(log(1/δ)/(2n))

G**2/(lambda*n)
G^2/(\lambda n)
G^2/(λ*n)

G*B/sqrt(T + 1)
\frac{GB}{\sqrt{T+1}}
GB/√(T+1)

G*B/sqrt(T + 2)
GB(T+2)^{-1/2}
G⋅B⋅(T + 2)⁻¹ᐟ²

G*B/sqrt(n)
GBn^{-\frac12}
GB/n^½

L*B**2/(4*T + 2)
\frac{LB^2}{4T+2}
LB²/(4T + 2)

O(G*B*log(e*T)/sqrt(T))
\mathcal{O}\left(\frac{GB\log(\mathrm{e}T)}{\sqrt{T}}\right)
𝒪(GB log(eT)/√T)

O(G*B/sqrt(T))
O(GB/\sqrt{T})
O(GB/√T)

O(c*G**2*log(e*T)/n)
\mathcal O\big(cG^2\log(eT)/n\big)
O(cG² ln(eT)/n)
"""
ROWS = [block.replace("...\n", "").split("\n") for block in RETYPED.strip().split("\n\n")]


def test_every_labelled_bound_is_retyped():
    files = (Path(__file__).parent / "claims").glob("*.toml")
    assert {tomllib.loads(path.read_text())["bound"] for path in files} == {row[0] for row in ROWS}


@pytest.mark.parametrize(("plain", "latex", "unicode"), ROWS, ids=[row[0][:30] for row in ROWS])
def test_retyped_bounds_read_the_same(plain, latex, unicode):
    expected = parse_expression(plain, **SEQUENCES)
    assert parse_expression(latex, **SEQUENCES) == expected
    assert parse_expression(unicode, **SEQUENCES) == expected


@pytest.mark.parametrize(
    ("typeset", "plain"),
    [
        (r"\min\{a, b\} + \max\left(a, 2b\right)", "min(a, b) + max(a, 2*b)"),
        (r"|a - b| + 2|c - 1|", "abs(a - b) + 2*abs(c - 1)"),
        (r"\left|a - \lvert b - c\rvert\right|", "abs(a - abs(b - c))"),
        (r"||a - 1| - b|", "abs(abs(a - 1) - b)"),
        (r"e^{-\mu T/L} + \exp\{-T\}", "exp(-mu*T/L) + exp(-T)"),
        (r"\log^2(1/\delta) \log n \log\log T", "log(1/delta)**2*log(n)*log(log(T))"),
        (r"\log n^2 \cdot T + \log_{10} n", "log(n**2)*T + log(n)/log(10)"),
        (r"\sqrt[3]{n} + ∛T + \lfloor T/2 \rfloor", "n**(1/3) + T**(1/3) + floor(T/2)"),
        (r"t_0 + t_{0} + t₀ + c_1c_2", "3*t_0 + c_1*c_2"),
        (r"\eta_{\max} + \eta_\text{max} + η_max + \eta_{\mathrm{max}}", "4*eta_max"),
        (r"B_{\mathcal{W}} B_\mathcal{W} B_WG", "B_W**3*G"),
        (r"\bar{\eta} \hat L L' L^{\prime} w^* \mathcal{B}", "eta_bar*L_hat*L_prime**2*w_star*B_cal"),
        (r"\epsilon + \varepsilon + ε + ϵ + \ell + ℓ + π", "4*epsilon + 2*ell + pi"),
        (r"\sum_{t=1}^T \alpha_t^2 + \alpha_{T+1}(1 + L)", "Sum(alpha(t)**2, (t, 1, T)) + alpha(T + 1)*(1 + L)"),
        (r"\alpha_{w,t} + \alpha_w(1) + αₜ + \alpha_1", "alpha_w(t) + alpha_w(1) + alpha(t) + alpha(1)"),
        (r"\sum^T_{k=1} k + \sum_{k \in [n]} k", "Sum(k, (k, 1, T)) + Sum(k, (k, 1, n))"),
        (r"\sum_{k=1}^Tk\sum_{j=1}^k j", "Sum(k*Sum(j, (j, 1, k)), (k, 1, T))"),
        ("Sum(η/k, (k, 1, T))", "Sum(eta/k, (k, 1, T))"),
        ("T·(empirical_risk − c1) + step·x1", "T*(empirical_risk - c1) + step*x1"),
        (r"\mathit{lr}\,T + n 2^k + T^{0.5} + T^10", "lr*T + n*2**k + sqrt(T) + T**10"),
        (r"3e-8·η + 2.5e−3 + 4×10⁻³ + ½", "3e-8*eta + 0.0025 + 0.004 + 1/2"),
        (r"-\eta^2 - -G^{-2}", "-eta**2 + 1/G**2"),
        ("η·a/b·c", "eta*a*c/b"),
        ("$2GT/n$", "2*G*T/n"),
        (r"Ln(1 + \eta) + lg/2 + \operatorname{Lip}", "L*n*(1 + eta) + l*g/2 + Lip"),
        (r"{2\eta G + 1 \over n + 1} T", "(2*eta*G + 1)/(n + 1)*T"),
        (r"B^2/2 + B²/3 + B^{3}/2 + G^2/n + (1 + η)^T/n", "B^2/2 + B^2/3 + B^3/2 + G^2/n + (1 + eta)^T/n"),
        (r"\frac{\eta GT}{n} \qquad (3)", "eta*G*T/n"),
        (r"$$\frac{\eta GT}{n}, \quad\quad (A.3)$$", "eta*G*T/n"),
        ("ηGT/n.     (2.1)", "eta*G*T/n"),
        (r"\begin{equation}\label{eq:a} \eta G, \tag{3} \nonumber \end{equation}", "eta*G"),
        (r"\quad \eta \quad + \qquad G \log (3)", "eta + G*log(3)"),
        ("\\eta\\;G\n\\sqrt{T}~n\\ L\n- 1", "eta*G*sqrt(T)*n*L - 1"),
        (r"B_{in} \eta_{\text{all}}", "B_in*eta_all"),
        (r"\sum_{2 \le k \le T - 1} k", "Sum(k, (k, 2, T - 1))"),
        ("(1 − μ)^T B + T³⁄² + η\u2062G", "(1 - mu)**T*B + T**(3/2) + eta*G"),
    ],
)
def test_readings(typeset, plain):
    assert parse_expression(typeset, **SEQUENCES) == parse_expression(plain, **SEQUENCES)


@pytest.mark.parametrize(
    ("typeset", "plain"),
    [
        ("η ≤ 2/L", "eta <= 2/L"),
        (r"$0 < \eta \leq \frac{1}{2LT}$", "0 < eta <= 1/(2*L*T)"),
        (r"\eta \in (0, 2/L]", "0 < eta <= 2/L"),
        ("β ∈ [1/2, 1)", "1/2 <= beta < 1"),
        ("T = n^2", "T == n**2"),
        (r"\delta \geqslant n^{-T}", "delta >= n**(-T)"),
        ("T ≠ 100n", "T != 100*n"),
    ],
)
def test_conditions(typeset, plain):
    assert parse_conditions(typeset) == parse_conditions(plain)


@pytest.mark.parametrize(
    "joint",
    [r"\text{ and }", "and", r"\land", "∧", ",", ";", r"\qquad", r",\quad", r"\quad\text{and}\quad", ", and", r"\;\;"],
)
def test_two_conditions_in_one_entry(joint):
    expected = parse_conditions("eta*L <= 2") + parse_conditions("n >= 2")
    assert parse_conditions(rf"\eta L \le 2 {joint} n \ge 2") == expected


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("ηL ≤ 2 and n ≥ 2", ["eta*L <= 2", "n >= 2"]),
        ("ηL ≤ 2    T ≤ n", ["eta*L <= 2", "T <= n"]),
        ("eta <= min(1, L) and n >= 2, T >= 3", ["eta <= min(1, L)", "n >= 2", "T >= 3"]),
        (r"n,T\ge2", ["n >= 2", "T >= 2"]),
        (r"T\ge2,n\ge3", ["T >= 2", "n >= 3"]),
        (r"\mu \le L, \quad \eta \le 1", ["mu <= L", "eta <= 1"]),
        (r"a, b \in (0, 1]", ["0 < a", "0 < b", "a <= 1", "b <= 1"]),
        (r"\eta\in(0,2/L], c\in[1,+\infty)", ["0 < eta <= 2/L", "1 <= c"]),
        (r"\kappa := L/\mu", ["kappa == L/mu"]),
        (r"$\eta \le 1$ and $T \le n$", ["eta <= 1", "T <= n"]),
        (r"\eta \le 1\ \mathrm{and}\ T \le n", ["eta <= 1", "T <= n"]),
        (r"0 \;<\; \eta \;\le\; 2L,\ T \le n", ["0 < eta <= 2*L", "T <= n"]),
        ("kappa := L/mu", ["kappa == L/mu"]),
    ],
)
def test_lists_of_conditions(text, parts):
    assert parse_conditions(text) == [condition for part in parts for condition in parse_conditions(part)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"η ≤ 2/L {word} n ≤ 2", "prose") for word in ("or", "if", "for", "when", r"\text{ for }", r"\text{if}")),
        (r"\eta \le 2 \text{ for all } n", "prose"),
        (r"\eta L \le 2 \quad \text{always}", "prose"),
        ("η ≤ 2 as n ≤ T", "prose"),
        *((f"η ≤ 2{space} T ≤ n", "between two comparisons") for space in ("\n", r"\;", "~")),
        *((text, "unknown function") for text in ("foo(n) <= 3", "foo(n + 1) ≤ 3")),
        *((text, "ambiguous") for text in ("foo(n) ≤ 3", "Log(2n) ≤ 3")),
        ("ηL ≤ 2 eventually", "the word eventually"),
        ("Require ηL ≤ 2", "the word Require"),
        ("eta <= 1 or n >= 2", "its own claim"),
        ("ηL ≤ 2 n ≥ 2", "change direction"),
        ("a <= b >= c", "change direction"),
        ("η ≤ 1/L ∧ 1/μ", r"min\(a, b\)"),
        *((text, "ambiguous") for text in ("0 < a, b ≤ 1", "0 < a ∧ b ≤ 1", "η ≤ 0,5 ≤ L", "η ≤ a, b, n ≥ 2")),
        *((text, "ambiguous") for text in (r"\eta \le 2 \quad -1 \le c", "η ≤ 2 (3)", "η ≤ 1/logT")),
    ],
)
def test_conditions_that_get_a_message(text, message):
    with pytest.raises(BadInput, match=message):
        parse_conditions(text)


def test_plain_text_keeps_its_precedence():
    assert parse_expression("T^3/4") == parse_expression("(T**3)/4")


def test_a_name_before_a_bracket_is_a_factor():
    expression = parse_expression(r"\frac{2\eta (1+L)}{n(1-\gamma)}")
    values = {"eta": sympy.S.Half, "L": sympy.S(3), "n": sympy.S(10), "gamma": sympy.S.Half}
    assert Point.of(values, exact=True)(expression).fraction == Fraction(4, 5)


def test_plain_text_keeps_its_names():
    assert {str(x) for x in parse_expression("GT*eta_t/B_WG").free_symbols} == {"GT", "eta_t", "B_WG"}
    with pytest.raises(BadInput, match=r"between \$ signs"):
        parse_expression("2GT/n")


def test_reals_have_no_sign():
    assert parse_expression("sqrt(s**2)", reals=["s"]) == abs(sympy.Symbol("s", real=True))


def test_names():
    assert {parse_name(text) for text in ("eta", "η", r"\eta", r"$\eta_t$", "ηₜ")} == {"eta"}
    assert [parse_name(text) for text in ("B_{W}", r"\eta_{w,t}", "φ′")] == ["B_W", "eta_w", "phi_prime"]
    with pytest.raises(BadInput, match="one name"):
        parse_name(r"\eta G")


@pytest.mark.parametrize(
    "text",
    [
        *("$a/bc$", "η/2n", r"1/2\eta", "G/μ(T+1)", r"2G/n \sum_{k=1}^T k", r"1/\sqrt{T}L"),
        *(r"\log n T", r"\log 2n", r"\log 1/\delta", r"\ln T/n", r"\log^{-1}(n)", r"\exp -xy"),
        *(r"\sqrt T n", "√2ηG", "√n log n", "e^ηT", r"e^-\eta T", "e^2η", r"\eta^a^b", "G²^3"),
        *(r"\prod_{j=1}^T (1 + 1/j) G", r"1/\sum_{k=1}^T k G", r"\prod_{j=1}^T j \prod_{j=1}^n j"),
        *(r"\eta(t)", r"\psi(1)", "|a|b|c|", "η2", "$2 3$", r"2\frac{1}{2}", "2½", "η·B_WG", r"\eta(2e-1)"),
        *("η·Log(2n)", "Exp(−μT)", "$Abs(n - T)$", "η·LOG n", "η·lg(2n)"),
        *(r"\frac{step}{2}", r"\eta nlog(n)", "$n2^k$", r"\sigma_avg"),
        *("η·T^3/4", "η·T^-1/2", r"\eta T^2/3", "T^1/α", "T^α/2", "e^-T/κ", "T^1-α", r"\eta^{(t)}"),
        *(r"\frac{\eta}{n} (3)", "ηGT/n (3)", "(3) ηG", "η(T+1) [12]", "√1/n", "∑_{k=0}^T-1 η"),
    ],
)
def test_two_readings_are_refused(text):
    with pytest.raises(BadInput, match="ambiguous: write"):
        parse_expression(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\eta_t G", r"sequences = \['eta'\]"),
        (r"\sum_{k=1}^T \eta_k", r"sequences = \['eta'\]"),
        (r"\eta \quad G", "wide space"),
        (r"\eta G \qquad (3a)", "wide space"),
        (r"\eta_t = \frac{1}{\mu t}", "only its right-hand side"),
        ("eta = 1/L", "only its right-hand side"),
        (r"\le 2\eta", "only its right-hand side"),
        (r"T \wedge n", r"min\(a, b\)"),
        (r"\sum_{k=1}^\infty k", "finite"),
        (r"a \over b", "braces"),
        (r"\eta_{t+1}", "listed in sequences"),
        (r"\sum_{k=1}^T k + k^2", "outside its sum"),
        (r"\sum_k k", "both its limits"),
        (r"\sum_{k \le T} k", "both its limits"),
        (r"\sum_{k}^T k", "both its limits"),
        (r"\tilde{O}(1/n)", "hides logarithms"),
        (r"\widetilde{\mathcal{O}}(1/n)", "hides logarithms"),
        (r"\Theta(1/n)", r"O\(\.\.\.\)"),
        (r"\|w\|^2", "radius-w"),
        (r"\frca{1}{2}", r"did you mean \\frac"),
        (r"\\frac{1}{2}", "not doubled"),
        ("η·sin(2x)", "unknown function"),
        (r"\operatorname{sq}(n + 1)", "unknown function"),
        (r"\operatorname{erf}\left[n\right]", "unknown function"),
        (r"\frac{1}{2", "expected '}'"),
        (r"\frac{1}{0}", "no real value"),
        (r"9^{9^{9^9}}", "ambiguous|too large"),
        (r"\sqrt{" * 200 + "1" + "}" * 200, "nested"),
        ("√" * 5000 + "2", "nested"),
        (r"\alpha_{" * 500, "nested|subscript"),
        ("$" + "x^{" * 2000, "nested"),
        ("$" + "x_{" * 2000, "subscript"),
        ("η" * 20_000, "longer"),
        (r"\input{/etc/hostname}", "unknown LaTeX command"),
    ],
    ids=lambda text: text[:20],
)
def test_messages(text, message):
    with pytest.raises(BadInput, match=message):
        parse_expression(text, sequences=["alpha"])


def claim_file(folder, **keys):
    keys = {"algorithm": "'sgd'", "step": "'eta'", "quantity": "'argument-stability'", "bound": "'eta*G'"} | keys
    path = folder / "claim.toml"
    path.write_text("".join(f"{key} = {value}\n" for key, value in keys.items()) + "[assume]\nlipschitz = 'G'\n")
    return path


@pytest.mark.parametrize(
    "latex", [r"\frac{1}{2}", r"\beta", r"\rho", r"\nu", r"\tau", r"\text{a}", r"2\times G", r"\eta", r"\sqrt{T}"]
)
@pytest.mark.parametrize("key", ["step", "bound", "where"])
def test_double_quotes_get_advice(tmp_path, key, latex):
    with pytest.raises(BadInput, match="'single quotes'"):
        load_claim(claim_file(tmp_path, **{key: f'["{latex} <= 1"]' if key == "where" else f'"{latex}"'}))


def test_an_expression_may_span_lines():
    assert parse_expression("2*G\n\t+ T\r\n+ n") == parse_expression("2*G + T + n")


def test_every_field_of_a_claim(tmp_path):
    keys = {"step": r"'\eta_t'", "sequences": r"['\eta']", "integers": "['κ']", "where": r"['\kappa \le n', 'c ≤ 1']"}
    typeset = load_claim(claim_file(tmp_path, **keys, varying="['$c$']", bound=r"'O(cG\sum_{t=1}^T \eta_t)'"))
    keys = {"step": "'eta(t)'", "sequences": "['eta']", "integers": "['kappa']", "where": "['kappa <= n', 'c <= 1']"}
    assert typeset == load_claim(claim_file(tmp_path, **keys, varying="['c']", bound="'O(c*G*Sum(eta(t), (t, 1, T)))'"))


@pytest.mark.parametrize(
    "keys",
    [
        {"step": "'lr'", "where": "['lr ≤ 1']", "bound": "'lr*G'"},
        {"step": "'1/GT'", "bound": r"'\sqrt{T}'"},
        {"step": "'c_t'", "sequences": "['c']", "bound": r"'G\sqrt{T}'"},
    ],
)
def test_one_spelling_with_two_meanings_in_a_claim(tmp_path, keys):
    with pytest.raises(BadInput, match="one name in plain text"):
        load_claim(claim_file(tmp_path, **keys))


WORDS = r"""n T GT k 0 1 2 12 0.5 2e-1 e η \eta \alpha α_ \phi φ′ + − * · / ^ ^ _ _ ² ₖ ' ( ) ( ) { } { } [ ] | , = ≤ ∈
$ \frac \frac{1}{n} \sqrt √ \log \log_2 \min \left( \right) \lceil \rceil \sum_{k=1}^{T} \prod_{k=1}^n Σ \bar
\mathcal{O} \text{ \mathrm{ab} Sum( (k,1,T) ½ \, \ ^* é \quad and ∧ ; ∞ \over"""


@settings(max_examples=1500)
@given(st.lists(st.sampled_from([*WORDS.split(), " "]), max_size=12).map("".join) | st.text(max_size=8))
def test_fuzzed_text_is_read_or_refused(text):
    for read in (parse_name, parse_conditions, lambda text: parse_expression(text, **SEQUENCES)):
        try:
            value = read(text)
        except BadInput as error:
            assert str(error)
        else:
            if isinstance(value, sympy.Expr):
                assert parse_expression(as_text(value), **SEQUENCES).free_symbols == value.free_symbols


def _grown(parts):
    pairs = st.tuples(parts, parts)
    return st.one_of(
        *(pairs.map(join) for join in (lambda p: p[0] + p[1], lambda p: p[0] * p[1], lambda p: p[0] / p[1])),
        st.tuples(parts, st.sampled_from([2, -1, sympy.S.Half, sympy.S(2) / 3])).map(lambda p: p[0] ** p[1]),
        parts.map(lambda x: sympy.log(1 + x)),
    )


SYMBOLS = sympy.symbols("eta G B_W mu t_0", positive=True)


@settings(max_examples=150)
@given(st.recursive(st.sampled_from([*SYMBOLS, sympy.S(2), sympy.S(3) / 7]), _grown, max_leaves=7))
def test_the_latex_that_sympy_prints_has_the_same_value(expression):
    at = {symbol: sympy.Rational(k + 2, 5) for k, symbol in enumerate(SYMBOLS)}
    read = parse_expression(f"${sympy.latex(expression)}$")
    assert float(read.xreplace(at)) == pytest.approx(float(expression.xreplace(at)))
