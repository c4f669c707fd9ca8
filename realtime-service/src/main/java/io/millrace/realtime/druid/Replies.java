package io.millrace.realtime.druid;

import io.millrace.columns.Json;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;

/** Short answers in JSON. */
final class Replies {
  static final String JSON = "application/json";

  private record Failure(String error) {}

  private Replies() {}

  static void json(RoutingContext call, String body) {
    call.response().putHeader("Content-Type", JSON).end(body);
  }

  static void error(RoutingContext call, int status, String message) {
    call.response()
        .setStatusCode(status)
        .putHeader("Content-Type", JSON)
        .end(Buffer.buffer(Json.write(new Failure(message))));
  }
}
