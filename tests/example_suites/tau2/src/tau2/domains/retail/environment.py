from tau2.world import Kit, World


class Counter(Kit):
    def get_parcel(self, parcel_id):
        """Look a parcel up."""
        return self.data["parcels"][parcel_id]

    def redirect(self, parcel_id, town):
        """Send a parcel to another town."""
        self.data["parcels"][parcel_id]["address"]["town"] = town
        return self.get_parcel(parcel_id)

    def set_fee(self, parcel_id, fee):
        """Charge for a parcel."""
        self.data["parcels"][parcel_id]["fee"] = fee
        return self.get_parcel(parcel_id)


def get_environment():
    return World(Counter("retail/db.json"))
