package io.millrace.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Strings;
import io.millrace.chunk.BadInputException;
import io.millrace.dialect.CompiledSpec;
import io.millrace.event.BadEventException;
import io.millrace.fleet.access.Access;
import io.millrace.fleet.access.AccessPolicy;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.protocol.StoredSpec;
import io.millrace.fleet.protocol.StreamSpec;
import io.millrace.fleet.stage.Problems;
import io.millrace.preview.Proposal;
import io.millrace.preview.TimeChoice;
import io.millrace.spec.SpecException;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.time.Clock;
import org.jspecify.annotations.Nullable;

/** From some events to a spec that has been tried on them. Nothing is stored. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class LoadApi {
  private static final int MAX_EVENT_CHARACTERS = 1 << 20;

  private final Submitters submitters;
  private final AccessPolicy accessPolicy;
  private final ConnectorContexts contexts;
  private final Datasources datasources;
  private final Clock clock;

  /** A spec, and the text of some events to read in place of its input. */
  public record Trial(@Nullable String spec, @Nullable String events) {}

  LoadApi(
      Submitters submitters,
      AccessPolicy accessPolicy,
      ConnectorContexts contexts,
      Datasources datasources,
      Clock clock) {
    this.submitters = submitters;
    this.accessPolicy = accessPolicy;
    this.contexts = contexts;
    this.datasources = datasources;
    this.clock = clock;
  }

  /** The body is the events. With a topic, the spec is a stream's. */
  @POST
  @Path("proposal")
  public Proposal propose(
      byte @Nullable [] events,
      @QueryParam("datasource") @DefaultValue("events") String datasource,
      @QueryParam("topic") @Nullable String topic,
      @QueryParam("timeColumn") @Nullable String timeColumn,
      @QueryParam("timeFormat") @Nullable String timeFormat,
      @QueryParam("constantTime") @Nullable String constantTime)
      throws IOException {
    ObjectNode source =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", "inline")
            .put("data", checked(events == null ? null : new String(events, UTF_8)));
    try {
      TimeChoice time =
          new TimeChoice(
              Strings.emptyToNull(timeColumn),
              Strings.emptyToNull(timeFormat),
              Strings.emptyToNull(constantTime));
      Proposal proposal = Proposal.of(datasource, source, java.nio.file.Path.of(""), time);
      return topic == null
          ? proposal
          : new Proposal(proposal.asSupervisor(topic), proposal.notes());
    } catch (TimeChoice.NoTimeException e) {
      throw new BadRequestException(
          e.getMessage()
              + ". Give the time column (timeColumn) and if need be its format (timeFormat), or a constant time (constantTime)");
    } catch (BadInputException | IllegalArgumentException e) {
      throw new BadRequestException("cannot propose a spec: " + e.getMessage());
    }
  }

  @POST
  @Path("preview")
  public Preview preview(byte @Nullable [] body) throws IOException {
    Trial trial = Bodies.read(body, Trial.class);
    CompiledSpec spec = submitters.forApi().read(Strings.nullToEmpty(trial.spec));
    if (spec.pipeline().hasSink()) {
      throw new SpecException(
          "ioConfig.sink", "this shows the rows of segments; use `millrace preview`");
    }
    Access access = accessPolicy.current();
    access.check(spec.needs().stream().filter(need -> !need.ofSource()).toList());
    try {
      return Preview.of(
          spec, contexts.within(access), clock, checked(trial.events).getBytes(UTF_8));
    } catch (BadInputException | BadEventException e) {
      throw new BadRequestException("cannot preview: " + Problems.describe(e));
    }
  }

  /** That of its stream, or else of its latest job, without secrets. */
  @GET
  @Path("datasources/{name}/spec")
  public JsonNode spec(String name) {
    return editable(datasources.spec(name));
  }

  /** A spec as it can be posted again, but for its secrets. */
  static JsonNode editable(StoredSpec latest) {
    ObjectNode spec = (ObjectNode) latest.shown();
    return latest instanceof StreamSpec stream && stream.suspended()
        ? spec.put("suspended", true)
        : spec.without("suspended");
  }

  private static String checked(@Nullable String events) {
    if (events == null || events.isBlank() || events.length() > MAX_EVENT_CHARACTERS) {
      throw new BadRequestException(
          "give some events, of at most %,d characters".formatted(MAX_EVENT_CHARACTERS));
    }
    return events;
  }
}
