package io.millrace.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.net.UrlEscapers;
import com.google.common.primitives.Ints;
import io.millrace.columns.Json;
import io.millrace.event.BadEventException;
import io.millrace.pipeline.Secret;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Asks a schema registry. What it does not have makes a {@link BadEventException}. If it cannot
 * answer, that is an {@link UncheckedIOException}, since the event is not at fault.
 *
 * @param urls tried in order
 * @param userInfo {@code name:password}, for basic authentication
 */
public record SchemaRegistryClient(
    List<URI> urls, @Nullable Secret userInfo, Map<String, Secret> headers) {
  /** The magic byte and the id. */
  public static final int PREFIX_BYTES = 1 + Integer.BYTES;

  /** Well inside a transaction's time-out. */
  private static final Duration TIMEOUT = Duration.ofSeconds(4);

  private static final int MAX_REPLY_BYTES = 8 << 20;
  private static final Supplier<HttpClient> HTTP =
      Suppliers.memoize(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .connectTimeout(TIMEOUT)
                  .build());

  /** A schema, and the others that it uses. */
  public record Entry(String schema, @Nullable List<Reference> references) {
    public List<Reference> uses() {
      return requireNonNullElse(references, List.of());
    }
  }

  /** Another schema, and what the one that uses it calls it. */
  public record Reference(String name, String subject, int version) {}

  /** Reads a decoder of the type {@code schema_registry}. */
  public static SchemaRegistryClient read(SpecNode decoder) {
    decoder.accept("capacity");
    List<SpecNode> listed = decoder.get("urls").elements();
    List<URI> urls =
        (listed.isEmpty() ? List.of(decoder.require("url")) : listed)
            .stream()
                .flatMap(
                    node ->
                        Splitter.on(',')
                            .splitToStream(node.text())
                            .map(address -> ExternalResources.http(node, address)))
                .toList();
    Map<String, Secret> config = ExternalResources.secrets(decoder.get("config"));
    Secret userInfo =
        urls.get(0).getUserInfo() == null ? null : new Secret.Literal(urls.get(0).getUserInfo());
    for (Map.Entry<String, Secret> setting : config.entrySet()) {
      if (setting.getKey().endsWith("basic.auth.user.info")) {
        userInfo = setting.getValue();
      } else if (!setting.getKey().endsWith("basic.auth.credentials.source")) {
        decoder
            .get("config")
            .warn(
                setting.getKey()
                    + " has no effect: only basic.auth.user.info has, and TLS uses the JVM's trust store");
      }
    }
    return new SchemaRegistryClient(
        urls, userInfo, ExternalResources.secrets(decoder.get("headers")));
  }

  /** The id that follows a record's first byte. */
  public static int id(byte[] input, int from, int to, int magic) {
    if (to - from < PREFIX_BYTES || input[from] != magic) {
      throw BadEventException.malformed(
          "the record does not start with the byte " + magic + " and a schema id");
    }
    return Ints.fromBytes(input[from + 1], input[from + 2], input[from + 3], input[from + 4]);
  }

  /**
   * Remembers what ids stand for. That one is unknown is remembered only briefly, since it may yet
   * be registered.
   */
  public static <T> IntFunction<T> remembering(IntFunction<T> lookUp) {
    Cache<Integer, T> known =
        CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(1_000).build();
    Cache<Integer, BadEventException> unknown =
        CacheBuilder.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofSeconds(10))
            .build();
    return id -> {
      T found = known.getIfPresent(id);
      if (found != null) {
        return found;
      }
      BadEventException missing = unknown.getIfPresent(id);
      if (missing != null) {
        throw missing;
      }
      try {
        found = lookUp.apply(id);
      } catch (BadEventException e) {
        unknown.put(id, e);
        throw e;
      }
      known.put(id, found);
      return found;
    };
  }

  public Entry byId(int id, String query) {
    return ask("/schemas/ids/" + id + query, "no schema of id " + id);
  }

  public Entry byReference(Reference reference, String query) {
    String subject = UrlEscapers.urlPathSegmentEscaper().escape(reference.subject());
    return ask(
        "/subjects/" + subject + "/versions/" + reference.version() + query,
        "no subject " + reference.subject());
  }

  /** The body of a successful reply, or null if there is no such thing. */
  public static byte @Nullable [] download(HttpRequest.Builder request) throws IOException {
    try {
      HttpResponse<InputStream> reply =
          HTTP.get()
              .send(request.timeout(TIMEOUT).build(), HttpResponse.BodyHandlers.ofInputStream());
      try (InputStream body = reply.body()) {
        if (reply.statusCode() != 200 && reply.statusCode() != 404) {
          throw new IOException("it answered " + reply.statusCode());
        }
        // A request's own time-out ends with the headers. Closing the body ends a read that waits.
        CompletableFuture.delayedExecutor(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
            .execute(() -> IOUtils.closeQuietly(body));
        return reply.statusCode() == 200 ? body.readNBytes(MAX_REPLY_BYTES) : null;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private Entry ask(String path, String absence) {
    String failure = "";
    for (URI url : urls) {
      try {
        byte[] reply = download(request(url, path));
        if (reply != null) {
          return Json.read(reply, Entry.class);
        }
        // A wrong address answers 404 too, and must not turn a whole topic into rejects.
        if (download(request(url, "/config")) != null) {
          throw BadEventException.malformed("the registry has " + absence);
        }
        throw new IOException("there is no registry at that path");
      } catch (IOException | IllegalArgumentException e) {
        failure =
            "cannot ask the schema registry at %s: %s"
                .formatted(url.getHost(), requireNonNullElse(e.getMessage(), "it does not answer"));
      }
    }
    throw new UncheckedIOException(new IOException(failure));
  }

  private HttpRequest.Builder request(URI url, String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(Strings.CS.removeEnd(url.toString(), "/") + path));
    headers.forEach((name, value) -> request.header(name, value.reveal().strip()));
    if (userInfo != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(userInfo.reveal().getBytes(UTF_8)));
    }
    return request;
  }
}
