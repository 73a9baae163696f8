/* hardware_groups.h - groups that no configuration names, which go by their nodes' hardware. */
#pragma once
#include "model/cluster.h"
#include "model/config.h"

/* A node with an adapter like no other, as after a repair, would have no partner and no peer. It
 * joins the largest group with its CPU. So would one that hung before it told its hardware, which
 * joins the others if they are all alike. */
void hardware_groups_adopt_loners(struct cluster *cluster, const struct config *config);
