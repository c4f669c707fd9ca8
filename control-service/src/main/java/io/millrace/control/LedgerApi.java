package io.millrace.control;

import io.millrace.fleet.client.SharedStatus;
import io.millrace.fleet.ledger.Lag;
import io.millrace.fleet.ledger.Ledger;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.List;

/** What became of every event. */
@Path("/millrace/v1")
@Produces(MediaType.APPLICATION_JSON)
public final class LedgerApi {
  private final Tasks tasks;
  private final Lags lags;
  private final SharedStatus sharedStatus;
  private final Ledgers ledgers;

  LedgerApi(Tasks tasks, Lags lags, SharedStatus sharedStatus, Ledgers ledgers) {
    this.tasks = tasks;
    this.lags = lags;
    this.sharedStatus = sharedStatus;
    this.ledgers = ledgers;
  }

  @GET
  @Path("datasources/{name}/ledger")
  public Ledger ofDatasource(String name) {
    return ledgers
        .of(name)
        .orElseThrow(() -> new NotFoundException("no datasource is named " + name));
  }

  @GET
  @Path("jobs/{id}/ledger")
  public Ledger ofJob(String id) {
    return tasks.get(id).ledger();
  }

  @GET
  @Path("lag")
  public Lag lag() {
    return lags.byDatasource().values().stream().reduce(Lag.NONE, Lag::plus);
  }

  /** What is holding up any process of the fleet. */
  @GET
  @Path("problems")
  public List<String> problems() {
    return sharedStatus.current(subject -> true);
  }
}
