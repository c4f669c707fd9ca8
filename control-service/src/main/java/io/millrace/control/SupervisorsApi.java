package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.SpecVersion;
import io.millrace.catalog.Watermark;
import io.millrace.columns.Interval;
import io.millrace.dialect.CompiledSpec;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.ledger.Ledger;
import io.millrace.fleet.protocol.PipelineId;
import io.millrace.fleet.protocol.StoredSpec;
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
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Druid's API for supervisors. A supervisor's id is its datasource. */
@Path("/druid/indexer/v1/supervisor")
@Produces(MediaType.APPLICATION_JSON)
public final class SupervisorsApi {
  private final Fleet fleet;
  private final FleetClient client;
  private final Rates rates;

  /** The reply to a spec or an order. */
  public record Accepted(
      String id, @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> warnings) {}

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

  SupervisorsApi(Fleet fleet, Rates rates) {
    this.fleet = fleet;
    this.rates = rates;
    client = new FleetClient(fleet);
  }

  @POST
  public Accepted submit(byte[] spec) {
    List<Submitter.Accepted> accepted =
        Submitter.forApi(fleet).streams(new String(spec, UTF_8), null);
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
              SupervisorStatus.Payload status = SupervisorStatus.of(fleet, stream).payload();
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
    return SupervisorStatus.of(fleet, stream(id));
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
    StoredSpec stream = stream(id);
    Stats stats =
        new Stats(
            Map.of("buildSegments", rates.of(stream.id())),
            Map.of("buildSegments", RowStats.of(client.account(stream.id()))));
    return Map.of(0, Map.of(SupervisorStatus.taskId(stream), stats));
  }

  @GET
  @Path("{id}/parseErrors")
  public List<TaskReport.ParseError> parseErrors(String id) {
    return TaskReport.ParseError.of(Ledger.of(List.of(client.account(stream(id).id()))));
  }

  /** Newest first. */
  @GET
  @Path("{id}/history")
  public List<Version> history(String id) {
    fleet.specs().refresh();
    StoredSpec stream =
        Optional.ofNullable(fleet.specs().known(PipelineId.stream(id)))
            .orElseThrow(() -> unknown(id));
    return Stream.concat(
            Stream.of(stream.version()),
            Lists.reverse(fleet.catalogs().latest(id, Catalog::specs)).stream()
                .filter(each -> each.time() != stream.time()))
        .map(each -> new Version(shown(each, id), Interval.iso(each.time())))
        .toList();
  }

  @POST
  @Path("{id}/{order:suspend|resume}")
  public JsonNode suspendOrResume(String id, String order) {
    StoredSpec stream = stream(id);
    StoredSpec changed = stream.suspending(order.equals("suspend"));
    if (changed.suspended() == stream.suspended()) {
      throw new BadRequestException(
          "[" + id + "] is already " + (stream.suspended() ? "suspended" : "running"));
    }
    client.send(changed);
    return shown(changed.version(), id);
  }

  /** As in Druid, the offsets stay, so posting the spec again goes on from them. */
  @POST
  @Path("{id}/{order:terminate|shutdown}")
  public Accepted terminate(String id) {
    client.send(stream(id).terminating());
    return new Accepted(id, List.of());
  }

  @POST
  @Path("{order:suspend|resume|terminate}All")
  public Map<String, String> orderAll(String order) {
    boolean suspend = order.equals("suspend");
    streams()
        .filter(stream -> order.equals("terminate") || stream.suspended() != suspend)
        .forEach(
            stream ->
                client.send(
                    order.equals("terminate") ? stream.terminating() : stream.suspending(suspend)));
    return Map.of("status", "success");
  }

  /**
   * Goes to the first or the last offsets, as the spec's {@code useEarliestOffset} says. A
   * datasource that is filled by incremental pulls forgets its watermark.
   */
  @POST
  @Path("{id}/reset")
  public Accepted reset(String id) {
    if (fleet.catalogs().latest(id, catalog -> !catalog.watermark().equals(Watermark.NONE))
        && streams()
            .noneMatch(
                each ->
                    each.id().datasource().equals(id)
                        && fleet.specs().source(each) instanceof Source.Kafka)) {
      Tasks tasks = new Tasks(fleet);
      var unused = tasks.outcome(tasks.start("reset", id, new CatalogUpdate.ForgetWatermark()));
    } else {
      new OffsetMoves(fleet, stream(id)).toBounds();
    }
    return new Accepted(id, List.of());
  }

  @POST
  @Path("{id}/resetOffsets")
  public Accepted resetOffsets(String id, byte[] body) {
    new OffsetMoves(fleet, stream(id)).to(Bodies.read(body, Reset.class).partitions());
    return new Accepted(id, List.of());
  }

  private Stream<StoredSpec> streams() {
    return fleet.specs().refresh().stream()
        .filter(each -> !each.id().isJob() && !each.terminated())
        .sorted(Comparator.comparing(each -> each.id().datasource()));
  }

  private StoredSpec stream(String id) {
    return streams()
        .filter(each -> each.id().datasource().equals(id))
        .findFirst()
        .orElseThrow(() -> unknown(id));
  }

  private static NotFoundException unknown(String id) {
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
