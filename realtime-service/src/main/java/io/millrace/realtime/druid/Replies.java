package io.millrace.realtime.druid;

import io.millrace.druid.query.Encoding;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;

/** Short answers, in the encoding that a request asks for. */
final class Replies {
  /** Druid's form of an error, which a Broker passes on to its user. */
  private record Failure(String error, String errorMessage) {}

  private Replies() {}

  /** As in Druid, an answer is encoded like its request, unless that names an encoding. */
  static Encoding encoding(RoutingContext call) {
    String accepted = call.request().getHeader("Accept");
    return Encoding.of(
        accepted == null || accepted.equals("*/*")
            ? call.request().getHeader("Content-Type")
            : accepted);
  }

  static void send(RoutingContext call, int status, Object body) {
    Encoding encoding = encoding(call);
    call.response()
        .setStatusCode(status)
        .putHeader("Content-Type", encoding.contentType())
        .end(Buffer.buffer(encoding.write(body)));
  }

  static void refuse(RoutingContext call, int status, String reason) {
    String error = status == 429 ? "Query capacity exceeded" : "Request refused";
    send(
        call,
        status,
        new Failure(error, "Millrace's realtime service refuses the request: " + reason));
  }
}
