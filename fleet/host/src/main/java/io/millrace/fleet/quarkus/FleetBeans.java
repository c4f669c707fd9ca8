package io.millrace.fleet.quarkus;

import io.millrace.catalog.Catalogs;
import io.millrace.fleet.Fleet;
import io.millrace.fleet.access.AccessPolicy;
import io.millrace.fleet.access.ConnectorContexts;
import io.millrace.fleet.admin.ClusterCheck;
import io.millrace.fleet.admin.OffsetWriter;
import io.millrace.fleet.admin.StreamPublisher;
import io.millrace.fleet.admin.Submitters;
import io.millrace.fleet.client.FleetClient;
import io.millrace.fleet.client.RealtimeServers;
import io.millrace.fleet.client.SharedStatus;
import io.millrace.fleet.client.Specs;
import io.millrace.fleet.health.Probes;
import io.millrace.fleet.inputs.StreamOffsets;
import io.millrace.fleet.inputs.StreamTopics;
import io.millrace.fleet.kafka.Broker;
import io.millrace.fleet.kafka.Table;
import io.millrace.fleet.kafka.Topics;
import io.millrace.fleet.process.Lifecycle;
import io.millrace.fleet.protocol.MaintenanceTask;
import io.millrace.fleet.protocol.PipelineState;
import io.millrace.fleet.rejects.RejectList;
import io.millrace.fleet.stage.Problems;
import io.millrace.fleet.storage.FleetStorage;
import io.millrace.fleet.upgrade.RejectsUpgrade;
import io.millrace.storage.DeepStorage;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Clock;

/** The parts of the fleet that beans may have injected. */
@Singleton
public final class FleetBeans {
  private final Fleet fleet;

  FleetBeans(Fleet fleet) {
    this.fleet = fleet;
  }

  @Produces
  Clock clock() {
    return fleet.clock();
  }

  @Produces
  Problems problems() {
    return fleet.problems();
  }

  @Produces
  Lifecycle lifecycle() {
    return fleet.lifecycle();
  }

  @Produces
  Probes probes() {
    return fleet.probes();
  }

  @Produces
  Broker broker() {
    return fleet.broker();
  }

  @Produces
  Topics topics() {
    return fleet.topics();
  }

  @Produces
  Table<PipelineState> states() {
    return fleet.states();
  }

  @Produces
  Table<MaintenanceTask> maintenanceTasks() {
    return fleet.maintenanceTasks();
  }

  @Produces
  Specs specs() {
    return fleet.specs();
  }

  @Produces
  FleetClient client() {
    return fleet.client();
  }

  @Produces
  SharedStatus sharedStatus() {
    return fleet.sharedStatus();
  }

  @Produces
  StreamTopics streamTopics() {
    return fleet.streamTopics();
  }

  @Produces
  StreamOffsets streamOffsets() {
    return fleet.streamOffsets();
  }

  @Produces
  OffsetWriter offsetWriter() {
    return fleet.offsetWriter();
  }

  @Produces
  RejectList rejects() {
    return fleet.rejects();
  }

  @Produces
  RejectsUpgrade rejectsUpgrade() {
    return fleet.rejectsUpgrade();
  }

  @Produces
  Catalogs catalogs() {
    return fleet.catalogs();
  }

  @Produces
  DeepStorage storage() {
    return fleet.storage();
  }

  @Produces
  ConnectorContexts contexts() {
    return fleet.contexts();
  }

  @Produces
  AccessPolicy accessPolicy() {
    return fleet.accessPolicy();
  }

  @Produces
  FleetStorage fleetStorage() {
    return fleet.fleetStorage();
  }

  @Produces
  RealtimeServers realtimeServers() {
    return fleet.realtimeServers();
  }

  @Produces
  StreamPublisher streamPublisher() {
    return fleet.streamPublisher();
  }

  @Produces
  Submitters submitters() {
    return fleet.submitters();
  }

  @Produces
  ClusterCheck clusterCheck() {
    return fleet.clusterCheck();
  }
}
