package io.millrace.system.realdruid;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.Optional;

/** Druid's HTTP API, as Druid or Millrace serves it. A body is JSON text, or is written as JSON. */
record Endpoint(Api api) {
  static final String SUPERVISORS = "/druid/indexer/v1/supervisor";
  static final String TASKS = "/druid/indexer/v1/task";
  static final ObjectMapper JSON = new ObjectMapper();

  private record Reply(int status, String body) {}

  JsonNode get(String path) {
    return call("GET", path, "");
  }

  List<String> texts(String path) {
    return get(path).valueStream().map(JsonNode::asText).toList();
  }

  JsonNode post(String path, Object body) {
    return call("POST", path, body);
  }

  /** The words with which a request is refused. */
  String refusal(String path, Object body) {
    Reply reply = send("POST", path, body);
    assertThat(reply.status).as(reply.body).isGreaterThanOrEqualTo(400);
    return reply.body;
  }

  /** Starts a task, waits for its end, and returns why it failed if it did. */
  Optional<String> failureOf(String path, Object body) {
    String task = post(path, body).required("task").asText();
    JsonNode status =
        Checkout.eventually("the task " + task)
            .until(
                () -> get(TASKS + "/" + task + "/status").required("status"),
                each -> !each.required("statusCode").asText().equals("RUNNING"));
    return Optional.ofNullable(status.path("errorMsg").textValue());
  }

  /** Runs a task that must succeed. */
  void run(String path, Object body) {
    assertThat(failureOf(path, body)).isEmpty();
  }

  private JsonNode call(String method, String path, Object body) {
    Reply reply = send(method, path, body);
    assertThat(reply.status).as(path + ": " + reply.body).isBetween(200, 299);
    try {
      return JSON.readTree(reply.body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Druid ends a query's reply with trailers, which Java 17's newer client cannot read. */
  private Reply send(String method, String path, Object body) {
    try {
      var http = (HttpURLConnection) api.request(path).build().uri().toURL().openConnection();
      http.setReadTimeout(300_000);
      http.setRequestProperty("Accept", "application/json");
      if (method.equals("POST")) {
        http.setRequestProperty("Content-Type", "application/json");
        http.setDoOutput(true);
        http.getOutputStream()
            .write(
                body instanceof String text ? text.getBytes(UTF_8) : JSON.writeValueAsBytes(body));
      }
      int status = http.getResponseCode();
      try (InputStream in = status < 400 ? http.getInputStream() : http.getErrorStream()) {
        return new Reply(status, in == null ? "" : new String(in.readAllBytes(), UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
