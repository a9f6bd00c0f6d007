"""curl's options, and reading them off its words."""

from collections.abc import Iterator

from rook_tui.errors import RookError

_SHORT = dict(
    pair.split("=")
    for pair in (
        "A=user-agent b=cookie c=cookie-jar d=data D=dump-header e=referer E=cert F=form H=header m=max-time o=output "
        "u=user w=write-out x=proxy X=request G=get k=insecure f=fail g=globoff i=include L=location n=netrc "
        "N=no-buffer O=remote-name J=remote-header-name q=disable s=silent S=show-error v=verbose #=progress-bar "
        "0=http1.0 4=ipv4 6=ipv6 T=upload-file K=config I=head"
    ).split()
)
_VALUED = frozenset(
    "request url url-query header user-agent referer cookie user oauth2-bearer data data-ascii data-binary data-raw "
    "data-urlencode json form form-string cacert cert key pass proxy unix-socket max-time".split()
)
_SWITCHES = frozenset(("get", "globoff", "insecure"))
# These change how curl itself connects, retries or prints, and nothing of the request.
_IGNORED_VALUED = frozenset(
    "cookie-jar dump-header output output-dir write-out connect-timeout retry retry-delay retry-max-time max-redirs "
    "noproxy stderr trace trace-ascii limit-rate keepalive-time proto proto-redir tls-max ciphers".split()
)
_IGNORED = frozenset(
    "basic compressed disable fail fail-early fail-with-body http1.0 http1.1 http2 http2-prior-knowledge http3 "
    "include ipv4 ipv6 location location-trusted no-buffer no-keepalive no-progress-meter path-as-is post301 post302 "
    "post303 progress-bar raw remote-name remote-header-name retry-all-errors retry-connrefused show-error "
    "show-headers silent ssl-no-revoke tcp-nodelay tlsv1 tlsv1.2 tlsv1.3 verbose".split()
)


def options(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each option that shapes the request, by its long name, with its value. A bare word is a `url`."""
    rest = list(reversed(words))
    while rest:
        word = rest.pop()
        if not word.startswith("-") or word in ("-", "--"):
            if word.strip("- "):
                yield "url", word
            continue
        if word.startswith("--"):
            spelled, equals, attached = word.partition("=")
            name, value = spelled[2:], attached if equals else None
        else:
            spelled, name, value = word[:2], _SHORT.get(word[1], ""), word[2:] or None
            if value and name not in _VALUED | _IGNORED_VALUED:
                rest.append(f"-{value}")
        if name in _VALUED | _IGNORED_VALUED:
            if value is None and not rest:
                raise RookError(f"The curl ends after `{spelled}`, which needs a value. Paste the whole command.")
            value = rest.pop() if value is None else value
        elif name not in _SWITCHES | _IGNORED:
            raise RookError(
                f"Rook does not know how to import curl's `{spelled}`. Leave it out if the agent answers without it, "
                "or make the call from an `execute` hook."
            )
        if name in _VALUED | _SWITCHES:
            yield name, value or ""
