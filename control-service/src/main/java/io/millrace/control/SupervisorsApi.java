package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.SpecVersion;
import io.millrace.catalog.Watermark;
import io.millrace.columns.Interval;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.pipeline.Source;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Druid's API for supervisors. A supervisor's id is its datasource. */
@Path("/druid/indexer/v1/supervisor")
@Produces(MediaType.APPLICATION_JSON)
public final class SupervisorsApi {
  private final Submitters submitters;
  private final SupervisorStatuses statuses;
  private final Specs specs;
  private final Catalogs catalogs;
  private final OffsetMoves moves;
  private final Tasks tasks;
  private final FleetClient client;

  /** The reply to a spec or an order. */
  public record Accepted(
      String id, @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {
    public Accepted {
      // A reply leaves them out when there are none.
      warnings = requireNonNullElse(warnings, List.of());
    }
  }

  /** One line of the list. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Listed(
      String id,
      String state,
      String detailedState,
      boolean healthy,
      @Nullable JsonNode spec,
      boolean suspended) {}

  /** A spec, and when it came into force. */
  public record Version(JsonNode spec, String version) {}

  /** Counts under Druid's name for the phase in which they are made. */
  public record Stats(
      Map<String, Map<String, Rates.PerSecond>> movingAverages, Map<String, RowStats> totals) {}

  /** The body of {@code resetOffsets}. */
  public record Reset(@Nullable Partitions partitions) {}

  /** Offsets by partition. Druid has two names for each key. */
  public record Partitions(
      @JsonAlias("topic") @Nullable String stream,
      @JsonAlias("partitionSequenceNumberMap") @Nullable Map<String, Long> partitionOffsetMap) {}

  SupervisorsApi(
      Submitters submitters,
      SupervisorStatuses statuses,
      Specs specs,
      Catalogs catalogs,
      OffsetMoves moves,
      Tasks tasks,
      FleetClient client) {
    this.submitters = submitters;
    this.statuses = statuses;
    this.specs = specs;
    this.catalogs = catalogs;
    this.moves = moves;
    this.tasks = tasks;
    this.client = client;
  }

  @POST
  public Accepted submit(byte[] spec) {
    List<Submitter.Accepted> accepted = submitters.forApi().streams(new String(spec, UTF_8), null);
    return new Accepted(
        accepted.get(0).id().datasource(),
        accepted.stream().flatMap(each -> each.warnings().stream()).toList());
  }

  /** The ids, or with {@code full} or {@code state} more. */
  @GET
  public List<?> list(@QueryParam("state") boolean state, @Context UriInfo uri) {
    boolean full = uri.getQueryParameters().containsKey("full");
    if (!full && !state) {
      return streams().map(stream -> stream.id().datasource()).toList();
    }
    return streams()
        .map(
            stream -> {
              SupervisorStatus.Payload status = statuses.of(stream).payload();
              return new Listed(
                  status.dataSource(),
                  status.state(),
                  status.detailedState(),
                  status.healthy(),
                  full ? shown(stream.version(), "") : null,
                  status.suspended());
            })
        .toList();
  }

  @GET
  @Path("{id}")
  public JsonNode spec(String id) {
    return shown(stream(id).version(), id);
  }

  @GET
  @Path("{id}/status")
  public SupervisorStatus status(String id) {
    return statuses.of(stream(id));
  }

  @GET
  @Path("{id}/health")
  public Response health(String id) {
    boolean healthy = status(id).payload().healthy();
    return Response.status(healthy ? Response.Status.OK : Response.Status.SERVICE_UNAVAILABLE)
        .entity(Map.of("healthy", healthy))
        .build();
  }

  /** By task group and task, of which there is one. */
  @GET
  @Path("{id}/stats")
  public Map<Integer, Map<String, Stats>> stats(String id) {
    StreamSpec stream = stream(id);
    Stats stats =
        new Stats(
            Map.of("buildSegments", statuses.rates(stream)),
            Map.of("buildSegments", RowStats.of(client.state(stream.id()))));
    return Map.of(0, Map.of(SupervisorStatus.taskId(stream), stats));
  }

  @GET
  @Path("{id}/parseErrors")
  public List<TaskReport.ParseError> parseErrors(String id) {
    return TaskReport.ParseError.of(Ledger.of(List.of(client.state(stream(id).id()))));
  }

  /** Newest first. */
  @GET
  @Path("{id}/history")
  public List<Version> history(String id) {
    StreamSpec stream = specs.stream(id).orElseThrow(() -> unknown(id));
    return Stream.concat(
            Stream.of(stream.version()),
            Lists.reverse(catalogs.latest(id, Catalog::specs)).stream()
                .filter(each -> each.time() != stream.time()))
        .map(each -> new Version(shown(each, id), Interval.iso(each.time())))
        .toList();
  }

  @POST
  @Path("{id}/{order:suspend|resume}")
  public JsonNode suspendOrResume(String id, String order) {
    StreamSpec stream = stream(id);
    if (order.equals("suspend") == stream.suspended()) {
      throw new BadRequestException(
          "[" + id + "] is already " + (stream.suspended() ? "suspended" : "running"));
    }
    return shown(client.setState(stream, stateAfter(order)).version(), id);
  }

  /** As in Druid, the offsets stay, so posting the spec again goes on from them. */
  @POST
  @Path("{id}/{order:terminate|shutdown}")
  public Accepted terminate(String id) {
    client.setState(stream(id), StreamSpec.TERMINATED);
    return new Accepted(id, List.of());
  }

  @POST
  @Path("{order:suspend|resume|terminate}All")
  public Map<String, String> orderAll(String order) {
    boolean suspend = order.equals("suspend");
    streams()
        .filter(stream -> order.equals("terminate") || stream.suspended() != suspend)
        .forEach(stream -> client.setState(stream, stateAfter(order)));
    return Map.of("status", "success");
  }

  /**
   * Goes to the first or the last offsets, as the spec's {@code useEarliestOffset} says. A
   * datasource that is filled by incremental pulls forgets its watermark.
   */
  @POST
  @Path("{id}/reset")
  public Accepted reset(String id) {
    if (catalogs.latest(id, catalog -> !catalog.watermark().equals(Watermark.NONE))
        && streams()
            .noneMatch(
                each ->
                    each.id().datasource().equals(id)
                        && specs.source(each) instanceof Source.Kafka)) {

      var unused = tasks.outcome(tasks.start("reset", id, new CatalogUpdate.ForgetWatermark()));
    } else {
      moves.toBounds(stream(id));
    }
    return new Accepted(id, List.of());
  }

  @POST
  @Path("{id}/resetOffsets")
  public Accepted resetOffsets(String id, byte[] body) {
    moves.to(stream(id), Bodies.read(body, Reset.class).partitions());
    return new Accepted(id, List.of());
  }

  private Stream<StreamSpec> streams() {
    return specs.streams().stream()
        .filter(each -> !each.terminated())
        .sorted(Comparator.comparing(each -> each.id().datasource()));
  }

  private StreamSpec stream(String id) {
    return streams()
        .filter(each -> each.id().datasource().equals(id))
        .findFirst()
        .orElseThrow(() -> unknown(id));
  }

  private static StreamSpec.State stateAfter(String order) {
    return switch (order) {
      case "suspend" -> StreamSpec.SUSPENDED;
      case "resume" -> StreamSpec.RUNNING;
      default -> StreamSpec.TERMINATED;
    };
  }

  static NotFoundException unknown(String id) {
    return new NotFoundException("[" + id + "] does not exist");
  }

  private static JsonNode shown(SpecVersion version, String id) {
    ObjectNode spec = (ObjectNode) CompiledSpec.parse(version.spec());
    if (version.terminated()) {
      spec.removeAll().put("type", "NoopSupervisorSpec").putArray("dataSources").add(id);
    }
    return spec.put("suspended", version.suspended() && !version.terminated());
  }
}
