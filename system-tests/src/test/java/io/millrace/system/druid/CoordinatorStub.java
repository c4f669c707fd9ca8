package io.millrace.system.druid;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands for a Coordinator in the states that a real one is hard to hold in. */
final class CoordinatorStub implements AutoCloseable {
  /** The bodies that it answers with, by path. */
  final Map<String, String> replies = new ConcurrentHashMap<>();

  /** The {@code Authorization} header of each request. */
  final List<String> logins = new CopyOnWriteArrayList<>();

  private final HttpServer server;
  private volatile String redirect;

  CoordinatorStub() throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          logins.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
          String reply = replies.get(exchange.getRequestURI().getPath());
          if (reply != null) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(reply.getBytes(UTF_8));
          } else if (redirect != null) {
            exchange.getResponseHeaders().set("Location", redirect + exchange.getRequestURI());
            exchange.sendResponseHeaders(307, -1);
          } else {
            exchange.sendResponseHeaders(404, -1);
          }
          exchange.close();
        });
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Sends on the requests that it has no reply to. */
  void redirectTo(String origin) {
    redirect = origin;
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
