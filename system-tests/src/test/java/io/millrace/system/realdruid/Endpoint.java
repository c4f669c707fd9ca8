package io.millrace.system.realdruid;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;

/** Druid's HTTP API, as Druid or Millrace serves it. A body is JSON text, or is written as JSON. */
record Endpoint(Api api) {
  static final String SUPERVISORS = "/druid/indexer/v1/supervisor";
  static final String TASKS = "/druid/indexer/v1/task";
  static final ObjectMapper JSON = new ObjectMapper();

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
    HttpResponse<String> reply = send("POST", path, body);
    assertThat(reply.statusCode()).as(reply.body()).isGreaterThanOrEqualTo(400);
    return reply.body();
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
    HttpResponse<String> reply = send(method, path, body);
    assertThat(reply.statusCode()).as(path + ": " + reply.body()).isBetween(200, 299);
    try {
      return JSON.readTree(reply.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private HttpResponse<String> send(String method, String path, Object body) {
    try {
      return api.send(
          method, path, body instanceof String text ? text : JSON.writeValueAsString(body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
