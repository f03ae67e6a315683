"""The SDK's own MCP server over HTTP on loopback, behind its OAuth routes. It signs anyone in."""

import secrets
import socket
import threading
import time
from contextlib import contextmanager

import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    RefreshToken,
    construct_redirect_uri,
)
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions
from mcp.shared.auth import OAuthToken


class Accounts:
    def __init__(self, url):
        self.url = url
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code = secrets.token_hex()
        given = params.model_dump() | {"scopes": [], "client_id": client.client_id}
        self.codes[code] = AuthorizationCode(code=code, expires_at=time.time() + 60, **given)
        return construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.pop(refresh_token, None)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def exchange_authorization_code(self, client, *_, **__):
        access, refresh = secrets.token_hex(), secrets.token_hex()
        whose = {"client_id": client.client_id, "scopes": [], "resource": self.url}
        self.access[access] = AccessToken(token=access, **whose)
        self.refresh[refresh] = RefreshToken(token=refresh, **whose)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)

    exchange_refresh_token = exchange_authorization_code


@contextmanager
def oauth_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        accounts = Accounts(f"{root}/mcp")
        auth = AuthSettings(
            issuer_url=root,
            resource_server_url=accounts.url,
            client_registration_options=ClientRegistrationOptions(enabled=True),
        )
        app = MCPServer("shop", auth_server_provider=accounts, auth=auth, log_level="CRITICAL")

        @app.tool()
        def stock(item: str) -> str:
            """How many are left."""
            return f"7 of {item}"

        server = uvicorn.Server(uvicorn.Config(app.streamable_http_app(), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield accounts
        finally:
            server.should_exit = True
            thread.join(10)
