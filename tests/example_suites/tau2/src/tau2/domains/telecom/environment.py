from tau2.world import Kit, World


class Exchange(Kit):
    def unbar_line(self):
        """Lift the bar on the caller's line."""
        self.data["lines"][0]["barred"] = False
        return "The bar is lifted."

    def transfer_to_person(self):
        """Pass the caller on."""
        return "Passed on."


class Handset(Kit):
    def flip_radio(self):
        """Switch your phone's radio on or off."""
        self.data["phone"]["radio"] = not self.data["phone"]["radio"]
        return f"The radio light is {'on' if self.data['phone']['radio'] else 'off'}."

    def get_bars(self):
        """Look at the signal."""
        return "Four bars." if self.has_signal() else "No bars."

    def has_signal(self):
        return self.data["phone"]["radio"] and self.data["phone"]["connected"]


def get_environment():
    exchange, handset = Exchange("telecom/db.toml"), Handset("telecom/user_db.toml")

    def sync():
        handset.data["phone"]["connected"] = not exchange.data["lines"][0]["barred"]

    return World(exchange, handset, sync)
