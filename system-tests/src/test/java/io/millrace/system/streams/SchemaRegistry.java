package io.millrace.system.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.columns.Json;
import io.millrace.system.fixtures.Api;
import io.millrace.system.fixtures.Checkout;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;

/** A real registry with Confluent's API: Apicurio, in a process of its own, on loopback. */
final class SchemaRegistry implements AutoCloseable {
  private final Api api = new Api(Checkout.freePort());
  private final Process process;

  private record Registered(int id) {}

  SchemaRegistry() {
    process =
        Checkout.start(
            Checkout.java(
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + api.port(),
                "-Dquarkus.otel.sdk.disabled=true",
                "-jar",
                "target/registry/apicurio-registry-app-3.0.9-runner.jar"),
            "registry");
    Checkout.eventually("the registry")
        .until(() -> api.get("/apis/ccompat/v7/subjects").statusCode() == 200);
  }

  String url() {
    return "http://127.0.0.1:" + api.port() + "/apis/ccompat/v7";
  }

  /**
   * Returns the schema's id. Each reference is the name of an import, and the subject that has it.
   */
  int register(String subject, String type, String schema, Map<String, String> references)
      throws IOException, InterruptedException {
    ObjectNode body =
        JsonNodeFactory.instance.objectNode().put("schemaType", type).put("schema", schema);
    ArrayNode listed = body.putArray("references");
    references.forEach(
        (name, other) ->
            listed.addObject().put("name", name).put("subject", other).put("version", 1));
    HttpResponse<String> reply =
        api.send(
            api.request("/apis/ccompat/v7/subjects/" + subject + "/versions")
                .header("Content-Type", "application/vnd.schemaregistry.v1+json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString())));
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return Json.read(reply.body().getBytes(UTF_8), Registered.class).id();
  }

  void signal(String signal) throws IOException, InterruptedException {
    Checkout.signal(process, signal);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
