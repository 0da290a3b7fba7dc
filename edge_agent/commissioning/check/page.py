"""The page's port, token and certificate."""

from edge_agent.commissioning.check.line import Line, fail, ok, skip, warn
from edge_agent.errors import InputError
from edge_agent.messages.requests import Overview
from edge_agent.web.keys import Keys
from edge_agent.web.port import listen, url_of
from edge_agent.web.settings import WebSettings

_CORRECT = "Correct the [web] table, or free the port."


def page_line(settings: WebSettings, agent: Overview | None) -> Line:
    if not settings.enabled:
        return skip("page", "It is switched off.")
    try:
        Keys(settings).read()
        if agent is None:
            with listen(settings) as port:
                finding = f"It can listen at {url_of(settings, port)}"
        elif (page := agent.health.page) and page.problem:
            return fail("page", page.problem, _CORRECT)
        elif page and page.url:
            finding = f"It is at {page.url}"
        else:
            return warn("page", "The running agent serves none.", "Restart the agent, and check again.")
    except InputError as error:
        return fail("page", str(error), _CORRECT)
    if settings.is_local:
        return ok("page", f"{finding} on this box only.")
    if not settings.cert_file:
        fix = "Set web.cert_file and web.key_file."
        return warn("page", f"{finding} without TLS, so the network can read its token.", fix)
    if not settings.port:
        return warn("page", f"{finding} but may get another port at the next start.", "Set web.port.")
    return ok("page", f"{finding} with token and TLS.")
