"""The API's routes for subscriptions."""

from fastapi import APIRouter, HTTPException

from longline.service import subscribing
from longline.service.channels import channels_for
from longline.service.subscribing import WantedSubscription
from longline.subscriptions.courier import NotifySummary
from longline.subscriptions.states import SubscriptionState
from longline.web.access import Admin, Member

router = APIRouter(tags=["Subscriptions"])


@router.get("/topics/{name}/channels")
def list_channels(visitor: Member, name: str) -> list[str]:
    """List the names of the channels through which you can subscribe to the topic."""
    visitor.topic(name)
    return [each.name for each in channels_for(visitor.engine, [name])]


@router.get("/topics/{name}/subscriptions")
def list_subscriptions(visitor: Member, name: str) -> list[SubscriptionState]:
    """List your subscriptions to the topic. An admin gets everyone's, and those in its settings."""
    visitor.topic(name)
    if visitor.is_admin:
        return visitor.engine.subscriptions(name)
    return subscribing.own_subscriptions(visitor.engine, visitor.member, [name])


@router.post("/topics/{name}/subscriptions", status_code=201)
def subscribe(visitor: Member, name: str, wanted: WantedSubscription) -> list[SubscriptionState]:
    """Subscribe to a search, and list your subscriptions."""
    visitor.topic(name)
    subscribing.subscribe(visitor.engine, visitor.member, [name], wanted)
    return subscribing.own_subscriptions(visitor.engine, visitor.member, [name])


@router.delete("/topics/{name}/subscriptions/{number}", status_code=204)
def unsubscribe(visitor: Member, name: str, number: str) -> None:
    """End a subscription, by its id."""
    visitor.topic(name)
    if not subscribing.unsubscribe(visitor.engine, visitor.member, name, number):
        raise HTTPException(404)


@router.post("/topics/{name}/notify")
def notify(visitor: Admin, name: str) -> NotifySummary:
    """Send now what the topic's subscriptions have waiting, digests too."""
    return visitor.engine.notify(name)
