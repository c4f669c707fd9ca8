package io.millrace.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.columns.Json;
import io.millrace.fleet.ledger.Ledger;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** A client of the control service. */
record Api(int port) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(Duration.ofSeconds(60));
  }

  HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<String> get(String path) throws IOException, InterruptedException {
    return send(request(path));
  }

  /** Posts a spec as a {@code task} or a {@code supervisor}. */
  HttpResponse<String> submit(String kind, String spec) throws IOException, InterruptedException {
    return send(
        request("/druid/indexer/v1/" + kind)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(spec)));
  }

  Ledger ledger(String datasource) throws IOException, InterruptedException {
    HttpResponse<String> reply = get("/millrace/v1/datasources/" + datasource + "/ledger");
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
    return Json.read(reply.body().getBytes(UTF_8), Ledger.class);
  }

  void awaitReady() {
    Checkout.eventually("ready on port " + port)
        .until(() -> get("/q/health/ready").statusCode() == 200);
  }
}
