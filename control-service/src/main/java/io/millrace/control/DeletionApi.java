package io.millrace.control;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.millrace.catalog.Catalog;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.catalog.Rule;
import io.millrace.columns.Interval;
import io.millrace.fleet.protocol.Counter;
import io.millrace.fleet.protocol.Counts;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Druid's API for dropping, restoring and deleting segments. Druid has served it from both of its
 * masters.
 */
@Path("/druid")
@Produces(MediaType.APPLICATION_JSON)
public final class DeletionApi {
  private final Datasources datasources;
  private final Catalogs catalogs;
  private final Tasks tasks;

  /** One or the other. */
  public record Segments(
      @Nullable String interval,
      @Nullable List<String> segmentIds,
      @Nullable List<String> versions) {
    CatalogUpdate.Choice choice() {
      List<String> ids = requireNonNullElse(segmentIds, List.of());
      if ((interval == null) == ids.isEmpty() || versions != null) {
        throw new BadRequestException("give either an interval or segmentIds, and no versions");
      }
      return new CatalogUpdate.Choice(Bodies.interval(interval), ids, true);
    }
  }

  /** What came of it. */
  public record Changed(long numChangedSegments, boolean segmentStateChanged) {}

  DeletionApi(Datasources datasources, Catalogs catalogs, Tasks tasks) {
    this.datasources = datasources;
    this.catalogs = catalogs;
    this.tasks = tasks;
  }

  Changed mark(String name, boolean used, CatalogUpdate.Choice choice) {
    Counts counts =
        tasks.outcome(
            used
                ? tasks.start("restore", name, new CatalogUpdate.Restore(choice))
                : tasks.start("drop", name, new CatalogUpdate.Drop(choice)));
    long changed = counts.get(used ? Counter.SEGMENTS_RESTORED : Counter.SEGMENTS_HIDDEN);
    return new Changed(changed, changed > 0);
  }

  @POST
  @Path("{master:indexer|coordinator}/v1/datasources/{name}/mark{state:Used|Unused}")
  public Changed markSome(String name, String state, byte[] body) {
    return mark(name, state.equals("Used"), Bodies.read(body, Segments.class).choice());
  }

  @DELETE
  @Path("{master:indexer|coordinator}/v1/datasources/{name}")
  public Changed dropAll(String name) {
    return mark(name, false, new CatalogUpdate.Choice(Interval.ETERNITY, List.of(), true));
  }

  @POST
  @Path("{master:indexer|coordinator}/v1/datasources/{name}")
  public Changed restoreAll(String name) {
    return mark(name, true, new CatalogUpdate.Choice(Interval.ETERNITY, List.of(), true));
  }

  @DELETE
  @Path("{master:indexer|coordinator}/v1/datasources/{name}/segments/{id}")
  public Changed dropOne(String name, String id) {
    return mark(name, false, new CatalogUpdate.Choice(Interval.ETERNITY, List.of(id), true));
  }

  @POST
  @Path("{master:indexer|coordinator}/v1/datasources/{name}/segments/{id}")
  public Changed restoreOne(String name, String id) {
    return mark(name, true, new CatalogUpdate.Choice(Interval.ETERNITY, List.of(id), true));
  }

  /** Starts a kill task. */
  @DELETE
  @Path("coordinator/v1/datasources/{name}/intervals/{interval}")
  public TasksApi.Accepted kill(String name, String interval) {
    return TasksApi.Accepted.of(
        tasks.start("kill", name, new CatalogUpdate.Kill(Bodies.interval(interval))));
  }

  @GET
  @Path("coordinator/v1/rules")
  public Map<String, List<Rule>> allRules() {
    return Maps.filterValues(
        Maps.toMap(datasources.known(), this::rules), rules -> !rules.isEmpty());
  }

  @GET
  @Path("coordinator/v1/rules/{name}")
  public List<Rule> rules(String name) {
    return catalogs.latest(name, Catalog::rules);
  }

  /** What they drop now is dropped before the reply. */
  @POST
  @Path("coordinator/v1/rules/{name}")
  public Changed setRules(String name, byte[] body) {
    if (name.equals("_default")) {
      throw new BadRequestException("there are no default rules; set them for each datasource");
    }
    long dropped =
        tasks
            .outcome(
                tasks.start(
                    "retention", name, new CatalogUpdate.SetRules(Bodies.list(body, Rule[].class))))
            .get(Counter.SEGMENTS_HIDDEN);
    return new Changed(dropped, dropped > 0);
  }
}
