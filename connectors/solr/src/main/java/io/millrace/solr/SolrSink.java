package io.millrace.solr;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.morphline.solr.SolrSchema;
import io.millrace.morphline.solr.SolrUpdate;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One collection. An {@link IOException} means that Solr is down or set up wrongly, and that the
 * same call can be made again. For one thread at a time, which is what keeps updates in order.
 */
public final class SolrSink {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(2);

  /**
   * A SolrCloud node streams updates on to other cores. If a stream fails, its SolrCmdDistributor
   * pauses for this long, repeats only the first update, and reports success with the usual {@code
   * rf}. So a batch is known to have arrived only if it took less.
   */
  private static final int FORWARD_RETRY_PAUSE_MILLIS = 500;

  /** From then on, the node may stop waiting for a core, and again report success. */
  private static final int FORWARD_STALL_MILLIS = 15_000;

  private static final int OK = 200;
  private static final int NOT_FOUND = 404;

  /** A bad document, a version conflict, and a request that is too large. */
  private static final Set<Integer> REFUSED = Set.of(400, 409, 413);

  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .connectTimeout(CONNECT_TIMEOUT)
          .build();

  private final SolrLocator locator;
  private @Nullable URI address;

  /** The batch size, or less while SolrCloud takes too long over that many. */
  private int limit;

  /** Contacts nothing yet. */
  public SolrSink(SolrLocator locator) {
    this.locator = locator;
    limit = locator.batchSize();
  }

  public SolrSchema schema() throws IOException {
    JsonNode schema =
        UpdateJson.MAPPER.readTree(require(send("schema?wt=json", null)).body()).path("schema");
    return new SolrSchema(
        schema.path("uniqueKey").textValue(),
        Set.copyOf(schema.path("fields").findValuesAsText("name")),
        schema.path("dynamicFields").findValuesAsText("name"));
  }

  /**
   * Applies the updates in order, and returns those that Solr refused; all others have arrived.
   * When they become searchable is up to Solr's own commit settings.
   */
  public List<Refusal> write(List<SolrUpdate> updates) throws IOException {
    List<Refusal> refusals = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= updates.size(); end++) {
      if (end == updates.size()
          || end - start >= limit
          || goesAlone(updates.get(end - 1))
          || goesAlone(updates.get(end))) {
        refusals.addAll(writeBatch(updates.subList(start, end)));
        start = end;
      }
    }
    return refusals;
  }

  /** Fails unless the collection takes updates. */
  public void ping() throws IOException {
    require(update(List.of()));
  }

  /** Makes all that has arrived searchable. */
  public void commit() throws IOException {
    require(send("update?wt=json&commit=true", UpdateJson.of(List.of())));
  }

  /** A batch may be sent more than once, which these must not be. */
  private static boolean goesAlone(SolrUpdate update) {
    return update instanceof SolrUpdate.DeleteByQuery
        || (update instanceof SolrUpdate.Add add
            && (add.fields().containsKey("_version_")
                || add.fields().values().stream()
                    .flatMap(List::stream)
                    .anyMatch(Map.class::isInstance)));
  }

  private List<Refusal> writeBatch(List<SolrUpdate> batch) throws IOException {
    HttpResponse<String> response = update(batch);
    if (REFUSED.contains(response.statusCode())) {
      if (batch.size() > 1) {
        return writeHalves(batch);
      }
      // A server that refuses even an empty batch has no quarrel with the document.
      ping();
      return List.of(new Refusal(batch.get(0), reason(response)));
    }
    long millis = cloudMillis(require(response));
    if (millis < FORWARD_RETRY_PAUSE_MILLIS) {
      limit = (int) Math.min(locator.batchSize(), limit + 1L + limit / 8);
    } else if (batch.size() > 1) {
      limit = batch.size() / 2;
      return write(batch);
    } else if (millis >= FORWARD_STALL_MILLIS) {
      throw new IOException("Solr took " + millis + " ms over one update, and may have dropped it");
    }
    return List.of();
  }

  /** Solr does not say which updates of a refused batch it took. */
  private List<Refusal> writeHalves(List<SolrUpdate> batch) throws IOException {
    List<Refusal> refusals = write(batch.subList(0, batch.size() / 2));
    refusals.addAll(write(batch.subList(batch.size() / 2, batch.size())));
    return refusals;
  }

  /** How long SolrCloud took. It is 0 for a standalone Solr, which passes nothing on. */
  private static long cloudMillis(HttpResponse<String> response) throws IOException {
    JsonNode header = UpdateJson.MAPPER.readTree(response.body()).path("responseHeader");
    return header.has("rf") ? header.path("QTime").asLong() : 0;
  }

  private HttpResponse<String> update(List<SolrUpdate> batch) throws IOException {
    // A handler's defaults could leave out the header, which tells of a retry.
    return send("update?wt=json&omitHeader=false", UpdateJson.of(batch));
  }

  private HttpResponse<String> send(String path, byte @Nullable [] body) throws IOException {
    URI collection = address != null ? address : SolrAddress.of(locator);
    // Forgotten until it has answered, so that the next try may find another node.
    address = null;
    URI target = URI.create(collection.resolve(path).toString().replaceFirst("//[^/]*@", "//"));
    HttpRequest.Builder request = HttpRequest.newBuilder(target).timeout(REQUEST_TIMEOUT);
    if (collection.getUserInfo() != null) {
      request.header(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(collection.getUserInfo().getBytes(UTF_8)));
    }
    if (body != null) {
      request
          .header("Content-Type", "application/json")
          .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    }
    try {
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      address =
          response.statusCode() == OK || REFUSED.contains(response.statusCode())
              ? collection
              : null;
      return response;
    } catch (IOException e) {
      throw new IOException("cannot reach Solr at " + target.getAuthority() + ": " + e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static HttpResponse<String> require(HttpResponse<String> response) throws IOException {
    if (response.statusCode() != OK) {
      throw new IOException(response.uri() + " answered " + reason(response));
    }
    return response;
  }

  private static String reason(HttpResponse<String> response) throws IOException {
    boolean isJson = response.headers().firstValue("Content-Type").orElse("").contains("json");
    String message =
        isJson ? UpdateJson.MAPPER.readTree(response.body()).at("/error/msg").asText() : "";
    // A node that has passed the update on puts the other's own words last.
    String cause = message.lines().reduce((first, last) -> last).orElse("");
    return "HTTP "
        + response.statusCode()
        + (response.statusCode() == NOT_FOUND ? ", as if it had no such collection" : "")
        + (cause.isEmpty() ? "" : ": " + cause);
  }
}
