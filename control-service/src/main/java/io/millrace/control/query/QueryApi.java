package io.millrace.control.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.primitives.Longs;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.RealtimeServer;
import io.millrace.fleet.settings.FleetSettings;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.query.output.OutputFormat;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SQL over the visible rows, live ones included. */
@Path("/millrace/v1/query")
public final class QueryApi {
  private static final int MAX_SQL_BYTES = 1 << 20;

  private final QueryProcess process;
  private final FleetStorage storage;
  private final RealtimeServers servers;

  QueryApi(
      FleetSettings settings, FleetStorage storage, RealtimeServers servers, Lifecycle lifecycle) {
    this.servers = servers;
    this.storage = storage;
    process = lifecycle.own(new QueryProcess(settings));
    lifecycle.every("idle queries", Duration.ofMinutes(1), process::stopIfIdle);
  }

  /**
   * The body is the query. If the limit has left rows out, the header Millrace-Truncated is true.
   * With live=false it reads only what is published. The header Millrace-Published-Only names each
   * stream whose live rows the result lacks.
   */
  @POST
  public Response query(
      byte @Nullable [] sql,
      @QueryParam("format") @DefaultValue("jsonl") String format,
      @QueryParam("limit") @Nullable String limit,
      @QueryParam("live") @DefaultValue("true") String live)
      throws IOException, InterruptedException {
    OutputFormat output =
        Enums.getIfPresent(OutputFormat.class, Ascii.toUpperCase(format)).orNull();
    Long rows = limit == null ? Long.valueOf(Long.MAX_VALUE) : Longs.tryParse(limit);
    if (output == null || rows == null || rows < 0) {
      throw new BadRequestException(
          "format is one of " + List.of(OutputFormat.values()) + ", and limit is a count of rows");
    }
    if (!live.equals("true") && !live.equals("false")) {
      throw new BadRequestException("live is true or false");
    }
    if (sql == null || sql.length > MAX_SQL_BYTES) {
      throw new BadRequestException("the body must be a query of at most 1 MiB");
    }
    // Without its storage, every table would seem not to exist.
    storage.verify();
    List<RealtimeServer> asked =
        live.equals("true") ? List.copyOf(servers.alive().values()) : List.of();
    QueryWorker.Reply reply =
        process.run(new QueryWorker.Request(new String(sql, UTF_8), output, rows, asked));
    return switch (reply.outcome()) {
      case REFUSED -> throw new BadRequestException(new String(reply.body(), UTF_8));
      case UNAVAILABLE -> throw new ServiceUnavailableException(new String(reply.body(), UTF_8));
      case WHOLE, TRUNCATED ->
          Response.ok(reply.body(), output.mediaType())
              .header("X-Content-Type-Options", "nosniff")
              .header("Millrace-Truncated", reply.outcome() == QueryWorker.Outcome.TRUNCATED)
              .header(PublishedOnlyHeader.NAME, PublishedOnlyHeader.write(reply.publishedOnly()))
              .build();
    };
  }
}
