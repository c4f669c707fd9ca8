package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.util.concurrent.Uninterruptibles;
import io.millrace.columns.Json;
import io.millrace.control.TaskStatus;
import io.millrace.control.TasksApi;
import io.millrace.edge.ErrorReplies;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.stage.Problems;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Calls a fleet's API. Every failure is a {@link CommandException}. */
final class ApiClient {
  private static final Duration POLL = Duration.ofMillis(200);

  private final HttpClient http =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(Duration.ofSeconds(10))
          .build();
  private final URI url;
  private final @Nullable String token;

  ApiClient(URI url, @Nullable Path tokenFile) throws IOException {
    if (url.getHost() == null) {
      throw new CommandException(url + " is not an address such as http://127.0.0.1:8081");
    }
    this.url = url;
    token =
        tokenFile == null
            ? null
            : Files.readString(tokenFile).strip().lines().findFirst().orElse("");
  }

  /** A path with names put in for each {@code %s}. */
  static String path(String pattern, Object... names) {
    return pattern.formatted(
        Arrays.stream(names)
            .map(name -> URLEncoder.encode(name.toString(), UTF_8).replace("+", "%20"))
            .toArray());
  }

  <T> T get(String path, Class<T> type) {
    return Json.read(send("GET", path, ""), type);
  }

  <T> T post(String path, String body, Class<T> type) {
    return Json.read(send("POST", path, body), type);
  }

  /** Follows a job to its end, and returns its last status. */
  TaskStatus follow(String job) {
    while (true) {
      TaskStatus status =
          get(path("/druid/indexer/v1/task/%s/status", job), TasksApi.StatusReply.class).status();
      if (!status.status().equals("RUNNING")) {
        return status;
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
  }

  Ledger ledger(String job) {
    return get(path("/millrace/v1/jobs/%s/ledger", job), Ledger.class);
  }

  byte[] send(String method, String path, String body) {
    try (InputStream reply = open(method, path, body)) {
      return reply.readAllBytes();
    } catch (IOException e) {
      throw unreachable(e);
    }
  }

  /** The body of a reply, as it comes. */
  InputStream open(String method, String path, String body) {
    return call(method, path, body).body();
  }

  /** The same, with its headers. */
  HttpResponse<InputStream> call(String method, String path, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url.toString().replaceFirst("/$", "") + path))
            .timeout(Duration.ofMinutes(10))
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (token != null) {
      request.header("Authorization", "Bearer " + token);
    }
    try {
      HttpResponse<InputStream> reply =
          http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
      if (reply.statusCode() >= 300) {
        throw new CommandException(explain(reply));
      }
      return reply;
    } catch (IOException e) {
      throw unreachable(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException("interrupted");
    }
  }

  private CommandException unreachable(IOException e) {
    return new CommandException(
        "cannot reach " + url + (e.getMessage() == null ? "" : ": " + Problems.describe(e)));
  }

  private static String explain(HttpResponse<InputStream> reply) throws IOException {
    String text = new String(reply.body().readAllBytes(), UTF_8);
    return text.startsWith("{\"error\":")
        ? Json.read(text.getBytes(UTF_8), ErrorReplies.Failure.class).error()
        : reply.uri()
            + " answered "
            + reply.statusCode()
            + ": "
            + Ascii.truncate(text.replaceAll("\\s+", " "), 500, "...");
  }
}
