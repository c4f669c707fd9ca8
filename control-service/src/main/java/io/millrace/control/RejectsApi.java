package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.admin.Submitter;
import io.millrace.fleet.rejects.RejectGroup;
import io.millrace.fleet.rejects.RejectLog;
import io.millrace.fleet.rejects.Rejecters;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The events that could not be stored, and a second try for them. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class RejectsApi {
  private static final int MAX_EVENTS = 10_000;

  private final Fleet fleet;
  private final Datasources datasources;

  RejectsApi(Fleet fleet, Datasources datasources) {
    this.fleet = fleet;
    this.datasources = datasources;
  }

  @GET
  @Path("rejects")
  public List<RejectGroup> groups(@QueryParam("datasource") @Nullable String datasource) {
    return RejectGroup.list(fleet, known(datasource));
  }

  @GET
  @Path("rejects/events")
  public List<RejectGroup.Example> events(
      @QueryParam("datasource") @Nullable String datasource,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    return RejectGroup.events(fleet, known(datasource), Math.min(limit, MAX_EVENTS));
  }

  /** The spec to mend: of the stream if it has rejects, or else of the latest job that has. */
  @GET
  @Path("datasources/{name}/rejects/spec")
  public JsonNode spec(String name) {
    return LoadApi.editable(
        Rejecters.of(fleet, name, RejectLog.end(fleet)).all().stream()
            .findFirst()
            .orElseGet(() -> datasources.spec(name)));
  }

  /** The body is a mended spec. Without one, each reject is read by the spec that rejected it. */
  @POST
  @Path("datasources/{name}/rejects/replay")
  public TasksApi.Accepted replay(String name, byte @Nullable [] spec) {
    return TasksApi.Accepted.of(
        Submitter.forApi(fleet)
            .replay(name, spec == null || spec.length == 0 ? null : new String(spec, UTF_8)));
  }

  private @Nullable String known(@Nullable String datasource) {
    if (datasource != null
        && fleet.specs().refresh().stream()
            .noneMatch(each -> each.id().datasource().equals(datasource))) {
      throw new NotFoundException("no datasource is named " + datasource);
    }
    return datasource;
  }
}
