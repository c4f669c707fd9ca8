package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.primitives.Ints;
import io.millrace.catalog.CatalogUpdate;
import io.millrace.catalog.Catalogs;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.Rejecters;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.rejects.RejectGroup;
import io.millrace.fleet.rejects.RejectList;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.upgrade.RejectsUpgrade;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The events that could not be stored, and a second try for them. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class RejectsApi {
  private static final int MAX_EVENTS = 10_000;

  private final RejectList rejects;
  private final Datasources datasources;
  private final Catalogs catalogs;
  private final Specs specs;
  private final Submitters submitters;
  private final Tasks tasks;
  private final RejectsUpgrade upgrade;

  RejectsApi(
      RejectList rejects,
      Datasources datasources,
      Catalogs catalogs,
      Specs specs,
      Submitters submitters,
      Tasks tasks,
      RejectsUpgrade upgrade) {
    this.rejects = rejects;
    this.catalogs = catalogs;
    this.specs = specs;
    this.submitters = submitters;
    this.tasks = tasks;
    this.upgrade = upgrade;
    this.datasources = datasources;
  }

  @GET
  @Path("rejects")
  public List<RejectGroup> groups(@QueryParam("datasource") @Nullable String datasource) {
    return ask(datasource, rejects::groups)
        .sorted(Comparator.comparingLong(RejectGroup::count).reversed())
        .toList();
  }

  @GET
  @Path("rejects/events")
  public List<RejectGroup.Example> events(
      @QueryParam("datasource") @Nullable String datasource,
      @QueryParam("limit") @DefaultValue("100") int limit) {
    int most = Ints.constrainToRange(limit, 1, MAX_EVENTS);
    return ask(datasource, name -> rejects.events(name, most)).limit(most).toList();
  }

  /** The spec to mend: of the stream if it has rejects, or else of the latest job that has. */
  @GET
  @Path("datasources/{name}/rejects/spec")
  public JsonNode spec(String name) {
    specs.refresh();
    return LoadApi.editable(
        catalogs.latest(known(name), catalog -> Rejecters.of(catalog, specs)).all().stream()
            .findFirst()
            .orElseGet(() -> datasources.spec(name)));
  }

  /** The body is a mended spec. Without one, each reject is read by the spec that rejected it. */
  @POST
  @Path("datasources/{name}/rejects/replay")
  public TasksApi.Accepted replay(String name, byte @Nullable [] spec) {
    upgrade.await(name);
    return TasksApi.Accepted.of(
        submitters
            .forApi()
            .replay(name, spec == null || spec.length == 0 ? null : new String(spec, UTF_8)));
  }

  /**
   * Deletes rejects for good: all, or those of one job, or those that were stored before a time.
   */
  @DELETE
  @Path("datasources/{name}/rejects")
  public TasksApi.Accepted delete(
      String name,
      @QueryParam("before") @Nullable String before,
      @QueryParam("job") @Nullable String job) {
    if (job != null
        && !catalogs.latest(
            known(name),
            catalog ->
                catalog.rejects().files().stream()
                    .anyMatch(file -> job.equals(file.whose().job())))) {
      throw new NotFoundException(name + " has no rejects of the job " + job);
    }
    CatalogUpdate update =
        new CatalogUpdate.DeleteRejects(before == null ? Long.MAX_VALUE : time(before), job);
    return TasksApi.Accepted.of(tasks.start("delete_rejects", known(name), update));
  }

  /**
   * Among all datasources, one whose storage fails is left out, and the fleet's problems name it.
   */
  private <T> Stream<T> ask(@Nullable String datasource, Function<String, List<T>> question) {
    if (datasource != null) {
      return question.apply(known(datasource)).stream();
    }
    upgrade.await(null);
    return datasources.known().stream()
        .flatMap(
            name -> {
              try {
                return question.apply(name).stream();
              } catch (UncheckedIOException e) {
                LoggerFactory.getLogger(RejectsApi.class)
                    .warn("cannot list the rejects of {}: {}", name, Problems.describe(e));
                return Stream.empty();
              }
            });
  }

  private String known(String datasource) {
    if (!datasources.known().contains(datasource)
        && specs.refresh().stream().noneMatch(each -> each.id().datasource().equals(datasource))) {
      throw new NotFoundException("no datasource is named " + datasource);
    }
    upgrade.await(datasource);
    return datasource;
  }

  private static long time(String text) {
    try {
      return text.contains("T")
          ? OffsetDateTime.parse(text).toInstant().toEpochMilli()
          : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException e) {
      throw new BadRequestException(
          "before must be a date or a time, such as 2025-06-01 or 2025-06-01T08:00:00Z", e);
    }
  }
}
